// Calls that overlap in time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, register, withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { openAt } from "../support/fixtures.mjs";
import { emptyStore, settled, sharding } from "../support/helpers.mjs";

register(zarr.registry);

test("writes land in the order of their calls", async () => {
	for (const length of [64, 5000]) {
		const store = emptyStore("int16", [length], [1]);
		const [wrapped, bare] = [await openAt(withScaleOffset(store)), await openAt(store)];
		// The bare array has yet to look at its metadata.
		for (const [first, value] of [
			[bare, 2],
			[wrapped, 3],
		]) {
			await Promise.all([write(first, null, 1), write(wrapped, [-1], value)]);
			assert.deepEqual((await read(bare, [zarr.slice(-2, null)])).data, Int16Array.of(1, value));
		}
	}
});

test("a write whose set has failed does not wait for a get", async () => {
	const store = emptyStore("int16", [4], [2]);
	const array = await openAt(withScaleOffset(store));
	store.get = () => new Promise(() => {});
	store.set = () => Promise.reject(new Error("the disk is full"));
	await assert.rejects(write(array, [zarr.slice(3)], 1), /the disk is full/);
});

test("a write to one array makes no read of another fetch again", async () => {
	const store = emptyStore("int16", [4], [4], { codecs: [sharding([2])] });
	const sharded = await openAt(store);
	await write(sharded, null, 5);
	const other = await zarr.create(zarr.root(store).resolve("other"), {
		shape: [1],
		chunkShape: [1],
		dtype: "int8",
	});
	await write(other, null, 1);
	const { getRange } = store;
	store.getRange = async (...request) => {
		await write(other, null, 2);
		await settled();
		return getRange.apply(store, request);
	};
	store.requests.length = 0;
	assert.equal(await read(sharded, [1]), 5);
	assert.deepEqual(store.requests, ["/c/0", "/c/0"]);
});
