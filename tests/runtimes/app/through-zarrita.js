// Decodes a store that Python wrote. The matrix puts fixture.js beside this file.

import { register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { files } from "./fixture.js";

export async function decode() {
	register(zarr.registry);
	const store = new Map(files.map(([key, bytes]) => [key, Uint8Array.from(bytes)]));
	const { data } = await zarr.get(await zarr.open(withScaleOffset(store), { kind: "array" }));
	return [...new Uint8Array(data.buffer)];
}
