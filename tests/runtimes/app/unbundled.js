// Imports the package by its path, as a page or a worker without a bundler does.

import { chunk, codecs } from "./fixture.js";
import { createChain } from "./node_modules/zarr-scale-offset/dist/index.js";

export function decode() {
	const codes = new Int16Array(Uint8Array.from(chunk).buffer);
	return [...new Uint8Array(createChain({ dataType: "float32", codecs }).decode(codes).buffer)];
}
