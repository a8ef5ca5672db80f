import { decode } from "./through-zarrita.js";

console.log(JSON.stringify(await decode()));
