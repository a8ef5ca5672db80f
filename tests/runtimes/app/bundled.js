import { report } from "./report.js";
import { decode } from "./through-zarrita.js";

report(decode);
