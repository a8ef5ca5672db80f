// Measures the case given as JSON on the command line.

import { measure } from "./measure.mjs";

console.log(JSON.stringify(await measure(JSON.parse(process.argv[2]))));
