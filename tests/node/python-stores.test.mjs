// Reads what Python wrote and gets Python's bits; writes Python's bytes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { assertReadsAsPython, fromBase64, openAt, STORES, storeOf } from "../support/fixtures.mjs";

register(zarr.registry);

const wrap = (store, { needs }) => withScaleOffset(store, { cf: needs === "cf" });
const ROUTES = {
	"with register alone": {
		applies: ({ needs }) => needs === "register" || needs === "Float16Array",
		open: (store) => store,
	},
	"through the wrapper": { applies: () => true, open: wrap },
	"with consolidated metadata outside the wrapper": {
		applies: ({ needs }) => needs === "cf",
		open: (store, fixture) => zarr.withConsolidatedMetadata(wrap(store, fixture)),
	},
	"with consolidated metadata inside the wrapper": {
		// zarrita has then parsed the JSON first.
		applies: ({ needs }, name) => needs === "cf" && !/NaN|long/.test(name),
		open: async (store, fixture) => wrap(await zarr.withConsolidatedMetadata(store), fixture),
	},
};

async function assertWritesAsPython(fixture, open) {
	const { shape, path, written } = fixture;
	const store = storeOf(fixture);
	for (const [key, file] of Object.entries(fixture.files)) if (!file.text) store.delete(key);
	const array = await openAt(await open(store, fixture), path);
	const { data: blank } = await array.getChunk(shape.map(() => 0));
	const data = new blank.constructor(fromBase64(written).buffer);
	await zarr.set(array, null, shape.length ? { data, shape, stride: [shape[1], 1] } : data[0]);
	assert.deepEqual(bytesOfAll(store), bytesOfAll(storeOf(fixture)));
	assert.deepEqual(new Uint8Array(data.buffer), fromBase64(written), "the input changed");
}

const bytesOfAll = (store) => new Map(store.entries());

for (const [name, fixture] of Object.entries(STORES)) {
	for (const [route, { applies, open }] of Object.entries(ROUTES)) {
		if (!applies(fixture, name)) continue;
		test(`${name}, ${route}`, async () => {
			const store = storeOf(fixture);
			const opening = openAt(await open(store, fixture), fixture.path);
			if (fixture.dataType === "float16" && !globalThis.Float16Array) {
				return assert.rejects(opening, /float16|Not found/);
			}
			await assertReadsAsPython(await opening, fixture);
			assert.deepEqual(
				bytesOfAll(store),
				bytesOfAll(storeOf(fixture)),
				"reading changed the store",
			);
			if (fixture.written) await assertWritesAsPython(fixture, open);
		});
	}
}
