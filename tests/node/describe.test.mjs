import assert from "node:assert/strict";
import { test } from "node:test";
import { createChain, describe, isScalar } from "zarr-scale-offset";
import { openAt, STORES, storeOf } from "../support/fixtures.mjs";
import { cast, failure, PACKED, vector } from "../support/helpers.mjs";

const sharded = STORES["inside a shard"];
const shardedDocument = JSON.parse(sharded.files["/zarr.json"].text);
const [shape, dataType] = [[6, 11], "float32"];

test("describe reads arrays and metadata without fetching a chunk", async () => {
	const store = storeOf(sharded);
	assert.deepEqual(describe(await openAt(store)), { shape, dataType, chunkShape: [2, 3] });
	assert.ok(store.requests.every((key) => !key.startsWith("/c")));
	assert.deepEqual(describe(shardedDocument), {
		shape,
		dataType,
		chunkShape: [2, 3],
		shardShape: [4, 9],
	});
	const v2 = JSON.parse(STORES["v2 filter, big-endian"].files["/.zarray"].text);
	assert.deepEqual(describe(v2), { shape, dataType, chunkShape: [4, 9] });
});

test("describe takes anything with a shape and a type", () => {
	for (const source of [
		{ data: new Float32Array(66), shape, stride: [11, 1] },
		{ shape, dtype: "<f4" },
		{ globalShape: shape, shape: [3, 11], dataType: "f4" },
		{ global_shape: shape, dtype: { name: "float32" } },
	]) {
		assert.deepEqual(describe(source), { shape, dataType });
	}
	assert.deepEqual(describe(new BigUint64Array(3)), { shape: [3], dataType: "uint64" });
	assert.deepEqual(describe(new Uint16Array(3), { dataType: "bfloat16" }), {
		shape: [3],
		dataType: "bfloat16",
	});
	for (const source of [
		{ dtype: "f4" },
		{ shape: [-1], dtype: "f4" },
		{ shape: new Array(1e9), dtype: "f4" },
		{ shape: new Array(2), dtype: "f4" },
		{ shape },
		null,
		"text",
		[1],
	]) {
		assert.throws(() => describe(source), failure("invalid_input"));
	}
	assert.throws(() => describe({ shape, dtype: "|b1" }), failure("unsupported_data_type"));
});

test("a scalar is described as itself", () => {
	assert.deepEqual(
		[
			describe(1.5),
			describe(2n),
			describe(2, { scalarType: BigInt }),
			describe(2n, { scalarType: Number }),
		],
		[1.5, 2n, 2n, 2],
	);
	assert.throws(() => describe(1.5, { scalarType: BigInt }), failure("invalid_input"));
});

test("resolve says what will be stored", () => {
	const chain = createChain({ dataType, codecs: PACKED });
	const stored = { shape, dataType: "int16", byteLength: 132 };
	assert.deepEqual(chain.resolve({ shape, dtype: "<f4" }), stored);
	assert.deepEqual(chain.resolve(shardedDocument), {
		...stored,
		chunkShape: [2, 3],
		shardShape: [4, 9],
		fillValue: -32768,
	});
	const filled = createChain({ dataType, codecs: PACKED, fillValue: Number.NaN });
	assert.deepEqual(filled.resolve(describe(shardedDocument)), chain.resolve(shardedDocument));
	assert.equal(chain.resolve({ shape: [], dataType }).byteLength, 2);
	assert.equal(
		createChain({ dataType: "bfloat16", codecs: [cast("int4")] }).resolve(new Uint16Array(5))
			.byteLength,
		5,
	);
	assert.throws(
		() => chain.resolve({ shape, dtype: "f8" }),
		failure("invalid_input", /float32.*float64/),
	);
});

test("isScalar is true for exactly one number, however wrapped", () => {
	const cycle = [];
	cycle.push(cycle);
	const zeroD = { data: Int8Array.of(1), shape: [], stride: [] };
	for (const value of [0, Number.NaN, 1n, [1], [[[2n]]], Float32Array.of(1), zeroD])
		assert.equal(isScalar(value), true);
	for (const value of [
		"1",
		["1"],
		() => 1,
		[],
		[1, 2],
		[[1], [2]],
		new Int8Array(0),
		vector(new Int8Array(2)),
		null,
		true,
		{},
		cycle,
	]) {
		assert.equal(isScalar(value), false);
	}
});
