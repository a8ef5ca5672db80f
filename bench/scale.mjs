// What happens as groups and series grow. These run in Node, with `--expose-gc`.

import { read, readPoints, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { archive, documentOf } from "./archives.mjs";
import { seeded } from "./field.mjs";
import { race } from "./race.mjs";
import { open, openWithUs, READS } from "./reads.mjs";

/**
 * A `.zmetadata` as xarray writes it, with a packing of its own for each array.
 * @param {number} count
 */
function consolidated(count) {
	/** @type {Record<string, object>} */
	const metadata = { ".zgroup": { zarr_format: 2 } };
	for (let i = 0; i < count; i++) {
		const compressor = { blocksize: 0, clevel: 5, cname: "lz4", id: "blosc", shuffle: 1 };
		const grid = { shape: [365, 720, 1440], chunks: [1, 720, 1440], order: "C" };
		metadata[`v${i}/.zarray`] = {
			...grid,
			compressor,
			dtype: "<i2",
			fill_value: -32767,
			filters: null,
			zarr_format: 2,
		};
		const packing = { add_offset: 250 + i / 7, scale_factor: 0.001 + i * 1e-7 };
		metadata[`v${i}/.zattrs`] = {
			_ARRAY_DIMENSIONS: ["time", "lat", "lon"],
			...packing,
			long_name: `Variable ${i}`,
			units: "K",
		};
	}
	const text = JSON.stringify({ metadata, zarr_consolidated_format: 1 });
	return new Map([["/.zmetadata", new TextEncoder().encode(text)]]);
}

/** @param {zarr.Readable} store */
async function openOne(store) {
	const listed = await zarr.withConsolidatedMetadata(/** @type {zarr.AsyncReadable} */ (store));
	return zarr.open(zarr.root(listed).resolve("v77"), { kind: "array" });
}

/** How far the process's memory rises during `work`, in bytes. It can be asked once a process. */
export async function peakOf(/** @type {() => Promise<unknown>} */ work) {
	globalThis.gc?.();
	const before = process.memoryUsage.rss();
	await work();
	return 1024 * process.resourceUsage().maxRSS - before;
}

/** An array of this many chunks along time. Each request gets new bytes, as from a network. */
async function series(/** @type {number} */ count) {
	const one = { ...READS["One point through time"].archive, shape: [24, 256, 256] };
	const chunk = (await archive(one)).get("/c/0/0/0");
	const document = documentOf({ ...one, shape: [24 * count, 256, 256] });
	/** @param {string} key */
	const get = async (key) => {
		await new Promise(setImmediate);
		return key === "/zarr.json" ? document : key.startsWith("/c/") ? chunk.slice() : undefined;
	};
	return { array: await open(withScaleOffset({ get }, { cf: true })), bytes: count * chunk.length };
}

/** @type {Record<string, (count: number) => Promise<Record<string, number>>>} */
const MEASURES = {
	"opening a group"(count) {
		const store = consolidated(count);
		const ours = () => openOne(withScaleOffset(store, { cf: true }));
		return race({ theirs: () => openOne(store), ours }, 1e6, 9, 1);
	},

	async "memory of a group"(count) {
		const store = consolidated(count);
		const peak = await peakOf(() => openOne(withScaleOffset(store, { cf: true })));
		return { peak, bytes: store.get("/.zmetadata")?.length ?? 0 };
	},

	/** The same number of 64² chunks, from this many arrays in turn and from 100. */
	async "many arrays"(count) {
		const store = await archive({
			shape: [64, 64],
			chunks: [64, 64],
			packing: "cf",
			compressor: "none",
		});
		const arrays = await Promise.all(Array.from({ length: count }, () => openWithUs(store, "cf")));
		/** @param {number} used */
		const among = (used) => async () => {
			for (let i = 0; i < count; i++) await arrays[i % used].getChunk([0, 0]);
		};
		return race({ few: among(100), many: among(count) }, 1e6, 9, 1);
	},

	async "memory of a series"(count) {
		const { array, bytes } = await series(count);
		return { peak: await peakOf(() => read(array, [null, 100, 57])), bytes };
	},

	async "memory of points"(count) {
		const { array, bytes } = await series(800);
		const random = seeded();
		const lists = array.shape.map((length) => new Int32Array(count).map(() => random() * length));
		return { peak: await peakOf(() => readPoints(array, lists)), bytes };
	},
};

/** @param {{ name: string, count: number }} given */
export function measureScale({ name, count }) {
	register(zarr.registry);
	return MEASURES[name](count);
}
