// One uncompressed chunk, beside zarrita's own codecs and a plain copy.

import { createChain, recycle, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { seeded } from "./field.mjs";
import { race } from "./race.mjs";
import { HEADLINE, pair, WORKLOADS } from "./workloads.mjs";

/** @import { Elements, Workload } from "./workloads.mjs" */

/**
 * @typedef {object} Case A named workload, or a bare pair of types.
 * @property {string} [name]
 * @property {number} [side]
 * @property {string} [stored]
 * @property {string} [dataType]
 */

const BYTES = { name: "bytes", configuration: { endian: "little" } };
/** @param {unknown} value */
const json = (value) => new TextEncoder().encode(JSON.stringify(value));

/**
 * @param {Workload} workload
 * @param {number} side
 */
function makeData({ dataType, value }, side) {
	const isBig = dataType.endsWith("int64");
	const name = `${isBig ? "Big" : ""}${dataType[0].toUpperCase()}${dataType.slice(1)}Array`;
	const data = new (Reflect.get(globalThis, name))(side * side);
	const random = seeded();
	for (let i = 0; i < data.length; i++) {
		const smooth = (1 + Math.sin((i % side) / 40) * Math.cos(i / side / 55)) / 2;
		data[i] = isBig ? BigInt(value(smooth, random)) : value(smooth, random);
	}
	return data;
}

/**
 * @param {Workload} workload
 * @param {number} side
 */
async function makeStore(workload, side) {
	const { dataType, codecs = [], attributes, filter } = workload;
	const store = new Map();
	const [shape, chunkShape] = [side, side].map((size) => [size, size]);
	if (filter) {
		const dtype = dataType === "float32" ? "<f4" : "<f8";
		const filters = [{ id: "fixedscaleoffset", dtype, ...filter }];
		store.set("/.zarray", json({ zarr_format: 2, shape, chunks: chunkShape, dtype, filters }));
	} else if (attributes) {
		await zarr.create(store, { shape, chunkShape, dtype: "int16", attributes });
	} else {
		const all = [...codecs, BYTES];
		await zarr.create(store, {
			shape,
			chunkShape,
			dtype: /** @type {zarr.DataType} */ (dataType),
			codecs: all,
		});
		// zarrita casts the fill value without scaling it first, and may then refuse the array.
		const document = JSON.parse(new TextDecoder().decode(store.get("/zarr.json")));
		store.set("/zarr.json", json({ ...document, fill_value: null }));
	}
	// Attributes unpack to float64 unless asked otherwise, and only then can be written.
	const data = makeData(attributes ? { ...workload, dataType: "float64" } : workload, side);
	const array = await zarr.open(withScaleOffset(store, { cf: true }), { kind: "array" });
	await zarr.set(array, null, { data, shape, stride: [side, 1] });
	return { store, data };
}

/**
 * CF has no chain. `write` packs it, and is measured on its own.
 * @param {Workload} workload
 * @param {Elements} data
 */
function makeEncoder({ dataType, codecs, filter, attributes }, data) {
	if (attributes) return undefined;
	const legacy = [{ name: "numcodecs.fixedscaleoffset", configuration: filter }];
	const chain = createChain({ dataType, codecs: codecs ?? legacy });
	return () => chain.encode(data);
}

/** @type {(a: Elements, b: Elements) => number} */
function differences(a, b) {
	let count = 0;
	for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) count++;
	return count;
}

/** @param {Case} given */
export async function measureChunk({ name, side = 512, stored = "", dataType = "" }) {
	const workload = name ? WORKLOADS[name] : pair(stored, dataType);
	const restore = register(zarr.registry);
	const { store, data } = await makeStore(workload, side);
	const encode = makeEncoder(workload, data);
	const codes = /** @type {Elements} */ (encode?.() ?? new Int16Array(store.get("/c/0/0").buffer));
	/** @param {zarr.Readable} from */
	const reader = async (from) => {
		const array = await zarr.open(from, { kind: "array" });
		const read = () => array.getChunk([0, 0]);
		// An array looks its codecs up at its first read, and keeps them.
		return /** @type {const} */ ([read, /** @type {Elements} */ ((await read()).data)]);
	};
	const cf = { dataType: /** @type {"float32" | "float64"} */ (workload.dataType) };
	const [ours, result] = await reader(workload.attributes ? withScaleOffset(store, { cf }) : store);
	restore();
	const [theirs, theirResult] = workload.peer ? await reader(store) : [];

	const Result = /** @type {new (length: number) => Elements} */ (result.constructor);
	const loop = () => {
		const out = new Result(codes.length);
		workload.loop?.(codes, out);
		return out;
	};
	const differing = theirResult ? differences(result, theirResult) : Number.NaN;
	if (workload.peer === "exact" && differing) throw new Error(`${name}: zarrita differs`);
	if (workload.loop && differences(result, loop())) throw new Error(`${name}: the loop differs`);

	if (!name) return race({ ours, theirs }, result.length, 9, 15);
	const recycling = async () => recycle((await ours()).data);
	// Takes the last spare buffer, which would otherwise serve another contender.
	recycling.after = ours;
	const contenders = {
		ours,
		theirs,
		copy: () => new Result(result.length).set(result),
		recycling: name === HEADLINE && recycling,
		encode,
	};
	return race(contenders, result.length, 15, 25);
}
