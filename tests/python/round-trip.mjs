// Plans and writes arrays, then has zarr-python, xarray and tensorstore read them.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import FileSystemStore from "@zarrita/storage/fs";
import { planPacking, read, register, withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { precipitation } from "../../examples/precipitation.mjs";
import { fail, run } from "../../scripts/process.mjs";
import { obtainPython } from "../../scripts/toolchain.mjs";
import { openAt, readFixture, STORES, storeOf, writeStore } from "../support/fixtures.mjs";
import { BYTES, bytesOf, PACKED, seeded, vector } from "../support/helpers.mjs";
import { RandomArray } from "../support/random-arrays.mjs";
import { randomCompression } from "../support/random-compression.mjs";

register(zarr.registry);
const folder = mkdtempSync(join(tmpdir(), "round-trip-"));
const storeNamed = (name) => new FileSystemStore(join(folder, `${name}.zarr`));
const openCf = (store, path) => openAt(withScaleOffset(store, { cf: true }), path);
const saveValues = async (name, array) =>
	writeFileSync(
		join(folder, `${name}.bin`),
		bytesOf((await read(array, null, { stats: true })).data),
	);

const rain = precipitation.data.with(7, Number.NaN);
const ramp = (Type, at) => Type.from({ length: 200 }, (_, i) => at(i));
const SOURCES = {
	rain,
	rain64: Float64Array.from(rain),
	constant: ramp(Float32Array, () => 7.1),
	missing: ramp(Float32Array, () => Number.NaN),
	far: ramp(Float64Array, (i) => 1e12 + i / 7),
	huge: ramp(Float32Array, (i) => (i - 100) * 3.3e36),
	tiny: ramp(Float32Array, (i) => i * 1e-42),
	counts: ramp(Int16Array, (i) => i - 30000),
	bytes: ramp(Int8Array, (i) => i - 100),
	topmost: ramp(Uint32Array, (i) => 2 ** 32 - 1 - i),
	timestamps: ramp(BigInt64Array, (i) => 2n ** 60n + 1n + BigInt(i)),
};
const STORED = ["uint8", "int8", "int16", "uint16", "uint32", "int64", "uint64", "float16"];

/** A name that starts with CF is a group for xarray, with the array as `v`. */
async function writePlanned(name, data, plan, set) {
	const store = storeNamed(name);
	const path = name.startsWith("CF") ? "v" : "";
	if (path) await zarr.create(store);
	// The last chunk stays unwritten, so that the fill value is read too.
	const layout = {
		shape: [2 * data.length],
		chunkShape: [Math.ceil(data.length * 0.7)],
		dimensionNames: ["x"],
	};
	await zarr.create(zarr.root(store).resolve(path), { ...plan, ...layout });
	const array = await openCf(store, path);
	await set(array, [zarr.slice(data.length)], vector(data));
	const back = (await read(array, [zarr.slice(data.length)])).data;
	const isWithin = (x, i) =>
		Object.is(x, back[i]) || Math.abs(Number(x) - Number(back[i])) <= plan.maxError;
	if (!Array.from(data).every(isWithin)) fail(`${name}: the guarantee did not hold`);
	await saveValues(name, array);
}

for (const [source, data] of Object.entries(SOURCES)) {
	for (const [turn, storedType] of STORED.entries()) {
		const plan = planPacking(data, { storedType });
		await writePlanned(`planned-${source}-${storedType}`, data, plan, turn % 2 ? zarr.set : write);
	}
	const maxError = source === "huge" ? 1e35 : 0.2;
	for (const [kind, goal] of Object.entries({
		bound: { maxError },
		size: { maxError, prefer: "size" },
		"CF-bound": { maxError, convention: "cf" },
		"CF-size": { maxError, convention: "cf", prefer: "size" },
		"CF-int16": { storedType: "int16", convention: "cf" },
	})) {
		// CF cannot hold integers past 2^53.
		if (goal.convention && source === "timestamps") continue;
		const plan = planPacking(data, goal);
		await writePlanned(`${kind}-${source}`, data, plan, write);
		await writePlanned(`${kind}-${source}-by-JSON`, data, JSON.parse(JSON.stringify(plan)), write);
	}
}

for (const [title, fixture] of Object.entries(STORES).filter(([key]) =>
	/by xarray|_Unsigned, |CF, sharded/.test(key),
)) {
	const name = title.replace(/\W+/g, "-");
	const array = await openCf(
		await writeStore(join(folder, `${name}.zarr`), storeOf(fixture)),
		fixture.path,
	);
	const set = title.includes("sharded") ? write : zarr.set;
	await set(array, [zarr.slice(2, 5), 3], 288.8);
	await write(array, [0, 0], Number.NaN);
	await saveValues(name, array);
}

for (const [title, fixture] of Object.entries(readFixture("filters.json")).filter(
	([, { needs }]) => needs !== "cf",
)) {
	const name = `filter-${title.replace(/</g, "le").replace(/>/g, "be").replace(/\W+/g, "-")}`;
	const array = await openAt(await writeStore(join(folder, `${name}.zarr`), storeOf(fixture)));
	await write(array, [zarr.slice(1, 3), zarr.slice(2, 5)], await read(array, [0, 0]));
	await saveValues(name, array);
}

const random = seeded(11);
for (let run = 0; run < 150; run++) {
	const model = new RandomArray(random);
	// These have no dimension names, which xarray needs.
	if (model.packing === "cf") continue;
	const array = await openAt(await writeStore(join(folder, `random-${run}.zarr`), model.store));
	for (const _ of [1, 2, 3]) {
		const { selection, cells } = model.select();
		await write(
			array,
			selection,
			Float64Array.from(cells, () => model.unpack(model.randomCode())),
		);
	}
	await saveValues(`random-${run}`, array);
}

const COMPRESSORS = [
	{ name: "gzip", configuration: { level: 5 } },
	{ name: "zstd", configuration: { level: 0, checksum: true } },
	{ name: "numcodecs.zlib", configuration: { level: 1 } },
	{ name: "numcodecs.lz4", configuration: {} },
	...["noshuffle", "shuffle", "bitshuffle"].map((shuffle) => ({
		name: "blosc",
		configuration: { cname: "lz4", clevel: 5, shuffle, typesize: 2, blocksize: 0 },
	})),
];
for (const [turn, compressor] of COMPRESSORS.entries()) {
	const configuration = {
		chunk_shape: [20, 30],
		codecs: [...PACKED, BYTES, compressor],
		index_codecs: [BYTES, { name: "crc32c" }],
		index_location: turn % 2 ? "start" : "end",
	};
	const layout = {
		shape: [130, 170],
		chunkShape: [60, 90],
		dtype: "float32",
		fillValue: Number.NaN,
	};
	const array = await zarr.create(storeNamed(`shards-${turn}`), {
		...layout,
		codecs: [{ name: "sharding_indexed", configuration }],
	});
	for (const step of [1, 7]) {
		const selection = [zarr.slice(13, 125, step), zarr.slice(40, 150)];
		const { data } = await read(array, selection);
		await write(
			array,
			selection,
			data.map(() => 270 + 30 * random()),
		);
	}
	await saveValues(`shards-${turn}`, array);
}

async function writeWhole(name, data, codecs) {
	const dtype = data.constructor.name.replace(/Big|Array/g, "").toLowerCase();
	const layout = { shape: [data.length], chunkShape: [data.length], fillValue: 0 };
	await write(await zarr.create(storeNamed(name), { ...layout, dtype, codecs }), null, data);
	writeFileSync(join(folder, `${name}.bin`), bytesOf(data));
}

for (let run = 0; run < 150; run++) {
	const { data, codec } = randomCompression(random);
	// tensorstore reads those that the core specification has.
	const kind = codec.name.startsWith("numcodecs.") ? "compressed" : "standard";
	await writeWhole(`${kind}-${run}`, data, [BYTES, codec]);
}

for (const [source, data] of Object.entries(SOURCES).filter(([name]) => name !== "bytes")) {
	for (const [turn, configuration] of [
		{},
		{ level: 2, mode_spec: "classic", delta_spec: "try_lookback" },
		{ delta_spec: "try_consecutive", delta_encoding_order: 2, equal_pages_up_to: 64 },
	].entries()) {
		await writeWhole(`pcodec-${source}-${turn}`, data, [
			{ name: "numcodecs.pcodec", configuration },
		]);
	}
}

run(obtainPython() ?? fail("Install micromamba, or Python 3.12 or later"), [
	"tests/python/read_back.py",
	folder,
]);
rmSync(folder, { recursive: true });
