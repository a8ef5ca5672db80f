// What each compressor makes of the same codes, on the benchmark's field and on a real grid.

import { planPacking, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { precipitation } from "../examples/precipitation.mjs";
import { codesOf, LAND } from "./field.mjs";
import { storedBytes, WRITES } from "./writes.mjs";

/** For each compressor, how many times smaller the store is than its codes. */
export async function measureSizes(/** @type {{ name: string }} */ { name }) {
	register(zarr.registry);
	const isReal = name === "Precipitation";
	const shape = isReal ? precipitation.shape : [2048, 2048];
	const data = isReal
		? precipitation.data
		: Float32Array.from(codesOf(shape), (code) => (code === LAND ? Number.NaN : code));
	const plan = planPacking(data, { maxError: 0.5, prefer: "size" });
	const lists = {
		...Object.fromEntries(
			Object.entries(WRITES).map(([title, { codecs }]) => [title, [...plan.codecs, ...codecs]]),
		),
		pcodec: [...plan.codecs.slice(0, -1), { name: "numcodecs.pcodec", configuration: {} }],
	};
	/** @type {Record<string, number>} */
	const ratios = {};
	for (const [title, codecs] of Object.entries(lists)) {
		const store = new Map();
		const chunkShape = shape.map((size) => Math.min(size, 512));
		await write(await zarr.create(store, { ...plan, shape, chunkShape, codecs }), null, data);
		store.delete("/zarr.json");
		if (title !== "none") ratios[title] = (2 * data.length) / storedBytes(store);
	}
	return ratios;
}
