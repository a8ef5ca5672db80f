import { checkDatasets } from "./dataset.js";
import { withOurDecoders, withPool } from "./through-zarrita.js";

const makeWorker = () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" });

export async function decode() {
	await checkDatasets();
	return { alone: await withOurDecoders(), pool: await withPool(makeWorker) };
}
