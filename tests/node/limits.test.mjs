// Sizes that would end the program, or fill its memory, if they were believed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { read, register, withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { openAt } from "../support/fixtures.mjs";
import {
	BYTES,
	bytesOf,
	emptyStore,
	failure,
	settled,
	sharding,
	v3Store,
} from "../support/helpers.mjs";

register(zarr.registry);

async function assertRefused(store, refusal) {
	const wrapped = await openAt(withScaleOffset(store));
	await assert.rejects(read(await openAt(store), [0]), refusal);
	for (const get of [read, zarr.get]) await assert.rejects(get(wrapped, [0]), refusal);
}

test("no store is asked for a range of 2 GiB", async () => {
	const entry = bytesOf(BigUint64Array.of(0n, 2n ** 31n, 0n, 1n));
	for (const [store, refusal] of [
		[
			emptyStore("int8", [2], [2], { codecs: [sharding([1])] }),
			failure("invalid_input", /2147483648 bytes/),
		],
		[
			emptyStore("int8", [2 ** 27], [2 ** 27], { codecs: [sharding([1])] }),
			failure("invalid_config", /limit/),
		],
	]) {
		store.getRange = (_, { length, suffixLength }) => {
			assert.equal(length ?? suffixLength, 32);
			return entry;
		};
		await assertRefused(store, refusal);
	}
});

test("a chunk or shard of 2^33 cells is an error of ours", async () => {
	const size = 2 ** 33;
	for (const codecs of [[BYTES], [sharding([size])], [sharding([1])]]) {
		const array = await openAt(withScaleOffset(emptyStore("float64", [size], [size], { codecs })));
		for (const attempt of [
			() => write(array, [0], 1),
			() => read(array),
			() => array.getChunk([0]),
		]) {
			await assert.rejects(attempt, { name: "CodecError" });
		}
	}
});

test("two unknown codecs are one error, and nothing is left unhandled", async () => {
	const codecs = [
		BYTES,
		{ name: "first", configuration: {} },
		{ name: "second", configuration: {} },
	];
	const store = v3Store(Int16Array.of(1), { codecs });
	const wrapped = await openAt(withScaleOffset(store));
	for (const array of [await openAt(store), wrapped]) {
		await assert.rejects(read(array), failure("invalid_config", /first/));
	}
	for (const attempt of [() => zarr.get(wrapped), () => zarr.set(wrapped, null, 1)])
		await assert.rejects(attempt, { name: "UnknownCodecError", message: /first/ });
	await settled();
});

test("no stage gives much more than its chunk can need", async () => {
	const codecs = [BYTES, { name: "zstd", configuration: {} }, { name: "gzip", configuration: {} }];
	const member = gzipSync(new Uint8Array(2 ** 24));
	const store = v3Store(new Int16Array(8), { codecs }).set(
		"/c/0",
		Buffer.concat(Array(60).fill(member)),
	);
	const refusal = failure("invalid_input", /gzip: it holds over \d{5} bytes/);
	await assertRefused(store, refusal);
	await assert.rejects(zarr.get(await openAt(store)), refusal);
});

test("the registry's decoder gets a shard's chunks one at a time", async (t) => {
	let [open, most] = [0, 0];
	const decode = async (bytes) => {
		most = Math.max(most, ++open);
		await settled();
		open--;
		return bytes;
	};
	const codec = { kind: "bytes_to_bytes", decode, encode: (bytes) => bytes };
	zarr.registry.set("slow", async () => ({ fromConfig: () => codec }));
	t.after(() => zarr.registry.delete("slow"));
	const codecs = [sharding([1, 2], [BYTES, { name: "slow", configuration: {} }])];
	const array = await openAt(emptyStore("int8", [50, 2], [50, 2], { codecs }));
	await write(array, null, 3);
	assert.deepEqual(
		(await read(array, [null, 1], { concurrency: 1 })).data,
		new Int8Array(50).fill(3),
	);
	assert.equal(most, 1);
});
