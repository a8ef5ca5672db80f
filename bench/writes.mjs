// Writing a whole array, beside `zarr.set` with this package's codecs: zarrita's own cannot write.

import { read, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { archive, MemoryStore } from "./archives.mjs";
import { race } from "./race.mjs";
import { assertSame, open } from "./reads.mjs";

/** The compressor of each array, and how many times faster `write` is meant to be. */
export const WRITES = /** @type {const} */ ({
	none: 2,
	zstd: 1,
	"blosc-lz4": 1,
	"shuffle + zlib": 1,
});

const layout = { shape: [2048, 2048], chunks: [512, 512] };

/** Milliseconds for each contender. */
export async function measureWrite(/** @type {{ name: keyof typeof WRITES }} */ { name }) {
	register(zarr.registry);
	/** @param {keyof typeof WRITES} compressor */
	const storeOf = (compressor) => archive({ ...layout, packing: "codecs", compressor });
	const source = await storeOf(name);
	const values = await read(await open(source));
	/** @param {Map<string, unknown>} like */
	const empty = async (like) =>
		/** @type {zarr.Array<"float32", zarr.Mutable>} */ (
			await open(new MemoryStore([["/zarr.json", like.get("/zarr.json")]]))
		);
	const [theirs, ours, plain] = [
		await empty(source),
		await empty(source),
		await empty(await storeOf("none")),
	];
	const times = await race(
		{
			set: () => zarr.set(theirs, null, values),
			write: () => write(ours, null, values),
			uncompressed: name !== "none" && (() => write(plain, null, values)),
		},
		1e6,
		9,
		60,
	);
	for (const array of [theirs, ours]) assertSame(name, (await read(array)).data, values.data);
	return times;
}
