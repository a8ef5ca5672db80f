// pcodec, on files that numcodecs made. Its stores are among those of filters.test.mjs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CodecError, read, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { fromBase64, openAt, readFixture } from "../support/fixtures.mjs";
import { bytesOf, failure, seeded, v2Store } from "../support/helpers.mjs";

register(zarr.registry);

const FILES = Object.entries(readFixture("pcodec.json"))
	.filter(([, { dtype }]) => dtype !== "<f2" || globalThis.Float16Array)
	.map(([name, { dtype, file, values }]) => ({
		name,
		dtype,
		file: fromBase64(file),
		values: fromBase64(values),
	}));

const open = (dtype, file, length = 700, settings = {}) =>
	openAt(
		v2Store(file, {
			dtype,
			shape: [length],
			chunks: [length],
			compressor: { id: "pcodec", ...settings },
		}),
	);

test("each mode and delta reads as in Python", async () => {
	for (const { name, dtype, file, values } of FILES) {
		for (const get of [read, zarr.get]) {
			assert.deepEqual(bytesOf((await get(await open(dtype, file))).data), values, name);
		}
	}
});

test("a file that is cut short, or is of another length or type, is refused", async () => {
	for (const { name, dtype, file } of FILES) {
		const cuts = [0, 3, 9, file.length >> 1, file.length - 2, file.length - 1];
		for (const array of await Promise.all([
			...cuts.map((cut) => open(dtype, file.subarray(0, cut))),
			...[699, 701].map((length) => open(dtype, file, length)),
			open(dtype === "<u4" ? "<f4" : "<u4", file),
		])) {
			await assert.rejects(read(array), failure("invalid_input", /pcodec/), name);
		}
	}
});

test("damage at random gives a whole chunk or invalid_input, and never a trap", async () => {
	const random = seeded(Number(process.env.FUZZ_SEED ?? 1));
	const below = (limit) => Math.floor(random() * limit);
	const arrays = await Promise.all(FILES.map(({ dtype, file }) => open(dtype, file)));
	for (let run = Number(process.env.FUZZ_RUNS ?? 4000); run > 0; run--) {
		const choice = below(FILES.length);
		const bytes = FILES[choice].file.slice();
		for (let edits = 1 + below(3); edits > 0; edits--) {
			const at = below(random() < 0.7 ? 40 : bytes.length);
			bytes[at] = [0, 255, bytes[at] ^ (1 << below(8)), below(256)][below(4)];
		}
		arrays[choice].store.set("/0", bytes).requests.length = 0;
		try {
			assert.equal((await read(arrays[choice])).data.length, 700);
		} catch (error) {
			assert.ok(error instanceof CodecError && error.code === "invalid_input", error);
			assert.doesNotMatch(error.message, /gave up/, Buffer.from(bytes).toString("base64"));
		}
	}
});

test("a type or a setting that numcodecs would refuse is refused", async () => {
	const { file } = FILES[0];
	await assert.rejects(read(await open("|u1", file)), failure("invalid_config", /uint8/));
	for (const settings of [{ level: 13 }, { mode_spec: "fast" }, { delta_encoding_order: 8 }]) {
		const array = await open("<i2", file, 700, settings);
		await assert.rejects(write(array, null, 1), failure("invalid_config", /numcodecs takes/));
		assert.equal(array.store.get("/0").buffer, file.buffer);
	}
});
