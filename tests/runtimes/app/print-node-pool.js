import { Worker } from "node:worker_threads";
import { checkDatasets } from "./dataset.js";
import { withOurDecoders, withPool } from "./through-zarrita.js";

await withOurDecoders();
await checkDatasets();
const script = new URL(import.meta.resolve("zarr-scale-offset/worker"));
console.log(JSON.stringify(await withPool(() => new Worker(script))));
