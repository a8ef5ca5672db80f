import { decode } from "./unbundled.js";

postMessage(decode());
