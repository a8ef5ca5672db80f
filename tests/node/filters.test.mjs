// Filters and checksums against numcodecs: by `zarr.get` and `zarr.set`, and by `read` and `write`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, register, withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import {
	assertReadsAsPython,
	fromBase64,
	openAt,
	readFixture,
	STORES,
	storeOf,
} from "../support/fixtures.mjs";
import {
	BYTES,
	bytesOf,
	failure,
	fromBytes,
	toBytes,
	v2Store,
	v3Store,
	vector,
} from "../support/helpers.mjs";

const zarritas = new Map(zarr.registry);
register(zarr.registry);

const FILTERS = readFixture("filters.json");
const wrap = (store, { needs }) => withScaleOffset(store, { cf: needs === "cf" });
const filesOf = (store) => new Map(store.entries());

async function assertWritesAsPython(fixture, open, set) {
	const { shape, path, written } = fixture;
	const store = storeOf(fixture);
	for (const [key, file] of Object.entries(fixture.files)) if (!file.text) store.delete(key);
	const array = await openAt(open(store, fixture), path);
	const { data: blank } = await read(array, null, { stats: true });
	const data = new blank.constructor(fromBase64(written).buffer);
	await set(array, null, { data, shape, stride: [shape[1], 1].slice(2 - shape.length) });
	assert.deepEqual(filesOf(store), filesOf(storeOf(fixture)));
}

for (const [name, fixture] of Object.entries(FILTERS)) {
	test(`${name}, through zarrita`, async () => {
		for (const open of fixture.needs === "register" ? [wrap, (store) => store] : [wrap]) {
			await assertReadsAsPython(
				await openAt(open(storeOf(fixture), fixture), fixture.path),
				fixture,
			);
			if (fixture.written && !name.includes("shards"))
				await assertWritesAsPython(fixture, open, zarr.set);
		}
	});
}

for (const [name, fixture] of Object.entries({ ...STORES, ...FILTERS })) {
	if (fixture.dataType === "float16" && !globalThis.Float16Array) continue;
	test(`${name}, by read and write`, async () => {
		// Without the wrapper, zarrita cannot open an array whose attributes hold a bare NaN.
		for (const open of fixture.needs === "cf" ? [wrap] : [wrap, (store) => store]) {
			const array = await openAt(open(storeOf(fixture), fixture), fixture.path);
			const { data, shape } = await read(array, null, { stats: true });
			assert.deepEqual([shape, bytesOf(data)], [fixture.shape, fromBase64(fixture.expected)]);
			if (fixture.written) await assertWritesAsPython(fixture, open, write);
		}
	});
}

const entry = async (name, configuration = {}) =>
	(await zarr.registry.get(name)()).fromConfig(configuration, { dataType: "uint8" });

test("checksums are numcodecs' at every length, and notice any changed bit", async () => {
	for (const [name, sum] of Object.entries(readFixture("checksums.json"))) {
		const [id, kind, length] = name.split(" ");
		const data = Uint8Array.from({ length }, (_, i) => (kind === "ones" ? 255 : (i * 37) % 251));
		const codec = await entry(id, /^(crc|adler)32$/.test(id) ? { location: "end" } : undefined);
		const stored = await codec.encode(data);
		assert.deepEqual([...stored.subarray(-4)], sum, name);
		assert.deepEqual(await codec.decode(stored), data);
		assert.equal(codec.computeEncodedSize(data.length), stored.length);
		for (let bit = 0; length < 10 && bit < 8 * stored.length; bit++) {
			const damaged = stored.with(bit >> 3, stored[bit >> 3] ^ (1 << (bit & 7)));
			await assert.rejects(codec.decode(damaged), failure("invalid_input", /checksum/));
		}
		await assert.rejects(codec.decode(stored.subarray(0, 3)), failure("invalid_input"));
	}
});

test("elementsize may be 0 or a string, as netCDF-C writes it, and nothing else", async () => {
	const shuffled = (elementsize) =>
		v2Store(Uint8Array.of(1, 2, 0, 1), {
			dtype: "<i2",
			shape: [2],
			chunks: [2],
			filters: [{ id: "shuffle", elementsize }],
		});
	for (const elementsize of [0, "0", "2", 2]) {
		assert.deepEqual(
			(await zarr.get(await openAt(shuffled(elementsize)))).data,
			Int16Array.of(1, 258),
		);
	}
	const filters = [{ id: "shuffle", elementsize: 0 }];
	const words = v2Store(toBytes("adbecf"), { dtype: "|S3", shape: [2], chunks: [2], filters });
	assert.deepEqual([...(await zarr.get(await openAt(words))).data], ["abc", "def"]);
	for (const elementsize of [-1, 1.5, "two", {}]) {
		await assert.rejects(
			zarr.get(await openAt(shuffled(elementsize))),
			failure("invalid_config", /elementsize/),
		);
	}
	await assert.rejects(
		zarr.get(await openAt(shuffled(3))),
		failure("invalid_input", /elements of 3/),
	);
});

test("an array that zarrita shuffled by another size reads again once elementsize is the type's width", async () => {
	const values = Int16Array.of(280, 281, 282, 283);
	const shuffle = { name: "numcodecs.shuffle", configuration: { elementsize: 4 } };
	const theirs = (await zarritas.get(shuffle.name)()).fromConfig(shuffle.configuration, {
		dataType: "int16",
	});
	const store = v3Store(values, { codecs: [BYTES, shuffle] }).set(
		"/c/0",
		theirs.encode(bytesOf(values)),
	);
	assert.notDeepEqual((await zarr.get(await openAt(store))).data, values);
	const document = fromBytes(store.get("/zarr.json"));
	document.codecs[1].configuration.elementsize = 2;
	store.set("/zarr.json", toBytes(document));
	assert.deepEqual((await zarr.get(await openAt(store))).data, values);
});

test("a delta and a transposition run in the order of their list, as in zarr-python", async () => {
	const delta = { name: "numcodecs.delta", configuration: {} };
	const flip = { name: "transpose", configuration: { order: [1, 0] } };
	// What zarr-python 3.5.0 stores for the powers of two.
	for (const [list, shape, codes] of [
		[
			[delta, flip],
			[2, 2],
			[1, 2, 1, 4],
		],
		[
			[delta, flip],
			[2, 3],
			[1, 4, 1, 8, 2, 16],
		],
		[
			[flip, delta],
			[2, 2],
			[1, 3, -2, 6],
		],
		[
			[flip, delta, flip],
			[2, 2],
			[1, -2, 3, 6],
		],
	]) {
		const stored = bytesOf(Int16Array.from(codes));
		const values = Int16Array.from(codes, (_, index) => 2 ** index);
		const chunk_grid = { name: "regular", configuration: { chunk_shape: shape } };
		const store = v3Store(values, { shape, chunk_grid, codecs: [...list, BYTES] });
		for (const front of list.length > 2
			? [withScaleOffset(store)]
			: [store, withScaleOffset(store)]) {
			const array = await openAt(front);
			store.set("/c/0/0", stored);
			assert.deepEqual((await read(array)).data, values);
			assert.deepEqual((await zarr.get(array, [1, null])).data, values.subarray(shape[1]));
			for (const put of [write, zarr.set]) {
				store.delete("/c/0/0");
				await put(array, null, { data: values, shape, stride: [shape[1], 1] });
				assert.deepEqual(store.get("/c/0/0"), stored);
			}
		}
	}
});

test("with register alone, a legacy filter that zarrita would misplace is refused", async () => {
	for (const name of [
		"v2 shuffle, then the legacy filter",
		"v2 the legacy filter as the compressor",
	]) {
		await assert.rejects(
			zarr.get(await openAt(storeOf(FILTERS[name]))),
			failure("invalid_config", /withScaleOffset/),
		);
	}
});

test("with register alone, a filter after the legacy one supplies the byte order that zarrita drops", async () => {
	const fixture = STORES["v2 filter, then delta in another byte order"];
	await assertReadsAsPython(await openAt(storeOf(fixture)), fixture);
});

test("a difference that astype cannot carry is refused, and nothing is stored", async () => {
	const store = v2Store(Int8Array.of(1, 1), {
		dtype: "<i4",
		filters: [{ id: "delta", dtype: "<i4", astype: "|i1" }],
	});
	for (const set of [zarr.set, write]) {
		await assert.rejects(
			set(await openAt(store), null, vector(Int32Array.of(0, 500))),
			failure("out_of_range"),
		);
		assert.deepEqual(store.get("/0"), Uint8Array.of(1, 1));
	}
});

test("register keeps an application's entry for a name that zarrita lacks", () => {
	const own = () => {};
	const registry = new Map([...zarritas, ["numcodecs.fletcher32", own], ["numcodecs.delta", own]]);
	register(registry, { compressors: false });
	register(zarr.registry);
	assert.equal(registry.get("numcodecs.fletcher32"), own);
	assert.notEqual(registry.get("numcodecs.delta"), own);
	assert.equal(registry.get("zstd"), zarritas.get("zstd"));
	assert.throws(() => register(registry, { compressor: false }), failure("invalid_config"));
});

test("a v3 list that zarrita wrote without bytes is read by kind, or refused where it could be v2's", async () => {
	const values = Int16Array.of(1000, 2000, 300, 4);
	const delta = { name: "numcodecs.delta", configuration: { dtype: "<i2" } };
	const shuffle = (configuration) => ({ name: "numcodecs.shuffle", configuration });
	const zstd = { name: "zstd", configuration: { level: 1 } };
	for (const [codecs, alone] of [
		[[zstd, delta], "reads"],
		[[shuffle({})], "is refused"],
		[[shuffle({ elementsize: 2 }), delta], "needs bytes"],
	]) {
		const store = new Map();
		const entries = new Map(zarr.registry);
		for (const { name } of codecs) zarr.registry.set(name, zarritas.get(name));
		await zarr.set(
			await zarr.create(store, { shape: [4], chunkShape: [4], dtype: "int16", codecs }),
			null,
			vector(values),
		);
		for (const [name, loader] of entries) zarr.registry.set(name, loader);

		const wrapped = await openAt(withScaleOffset(store));
		assert.deepEqual((await read(await openAt(store))).data, values);
		await zarr.set(wrapped, [3], 4);
		assert.deepEqual((await zarr.get(wrapped)).data, values);
		if (alone === "is refused")
			await assert.rejects(
				zarr.get(await openAt(store)),
				failure("invalid_config", /set elementsize/),
			);
		if (alone !== "reads")
			store.set(
				"/zarr.json",
				toBytes({ ...fromBytes(store.get("/zarr.json")), codecs: [...codecs, BYTES] }),
			);
		assert.deepEqual((await zarr.get(await openAt(store))).data, values);
	}
});
