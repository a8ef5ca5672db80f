import { withFallbacks } from "./through-zarrita.js";

console.log(JSON.stringify(await withFallbacks()));
