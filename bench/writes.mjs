// Writing a whole array, beside `zarr.set` with the compressors that it has without this package.

import { createPool, read, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { archive, documentOf, MemoryStore } from "./archives.mjs";
import { race } from "./race.mjs";
import { assertSame, open } from "./reads.mjs";

/** @type {(cname: string, clevel: number) => zarr.CodecMetadata[]} */
const blosc = (cname, clevel) => [
	{
		name: "blosc",
		configuration: { cname, clevel, shuffle: "shuffle", typesize: 2, blocksize: 0 },
	},
];

/**
 * The targets are times faster than `zarr.set`, alone and with two workers.
 * @type {Record<string, { codecs: zarr.CodecMetadata[], targets: number[] }>}
 */
export const WRITES = {
	none: { codecs: [], targets: [2] },
	"blosc-lz4": { codecs: blosc("lz4", 5), targets: [2.5, 2.5] },
	"blosc-zstd 3": { codecs: blosc("zstd", 3), targets: [2.5, 3.5] },
	"zstd 3": {
		codecs: [{ name: "zstd", configuration: { level: 3, checksum: false } }],
		targets: [0.85, 1.3],
	},
	"shuffle + zlib 4": {
		codecs: [
			{ name: "numcodecs.shuffle", configuration: { elementsize: 2 } },
			{ name: "numcodecs.zlib", configuration: { level: 4 } },
		],
		targets: [1.2, 1.9],
	},
};

/** zarrita's own zlib cannot encode, so the runtime's stands in. */
const runtimeZlib = {
	kind: "bytes_to_bytes",
	/** @param {Uint8Array<ArrayBuffer>} bytes */
	async encode(bytes) {
		const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"));
		return new Uint8Array(await new Response(stream).arrayBuffer());
	},
};

/** @param {Map<string, Uint8Array>} store */
export const storedBytes = (store) =>
	[...store.values()].reduce((sum, { length }) => sum + length, 0);

/**
 * Milliseconds for each contender, and our stored size over theirs.
 * @type {(given: { name: string }, threads: import("./pool.mjs").Threads) => Promise<Record<string, number>>}
 */
export async function measureWrite({ name }, { makeWorker }) {
	const description = /** @type {const} */ ({ packing: "codecs", compressor: "none" });
	const layout = { ...description, shape: [2048, 2048], chunks: [512, 512] };
	const empty = async () =>
		/** @type {zarr.Array<"float32", MemoryStore & zarr.Mutable>} */ (
			await open(new MemoryStore([["/zarr.json", documentOf(layout, WRITES[name].codecs)]]))
		);
	const zlib = async () => ({ fromConfig: () => runtimeZlib });
	zarr.registry.set("numcodecs.zlib", /** @type {never} */ (zlib));
	register(zarr.registry, { compressors: false });
	const values = await read(await open(await archive(layout)));
	const [theirs, ours, pooled] = [await empty(), await empty(), await empty()];
	// An array looks its codecs up at its first write, and keeps them.
	await zarr.set(theirs, null, values);
	register(zarr.registry);

	const pool = createPool(makeWorker, 2);
	const contenders = {
		set: () => zarr.set(theirs, null, values),
		write: () => write(ours, null, values),
		pooled: () => write(pooled, null, values, { pool }),
	};
	const times = await race(contenders, 1e6, 7, 60);
	await pool.close();
	for (const { store } of [theirs, ours, pooled]) {
		assertSame(name, (await read(await open(store))).data, values.data);
	}
	return { ...times, size: storedBytes(ours.store) / storedBytes(theirs.store) };
}
