import { report } from "./report.js";
import { decode } from "./with-web-pool.js";

report(decode);
