import { withOurDecoders } from "./through-zarrita.js";

console.log(JSON.stringify(await withOurDecoders()));
