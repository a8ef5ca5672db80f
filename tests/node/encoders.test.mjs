// Our encoders, read back by zarrita's C libraries and by Node's zlib. Python's turn is in ../python.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync, inflateSync } from "node:zlib";
import { Blosc, LZ4, Zstd } from "numcodecs";
import { read, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { openAt } from "../support/fixtures.mjs";
import { BYTES, bytesOf, seeded, v3Store, vector } from "../support/helpers.mjs";
import { randomCompression } from "../support/random-compression.mjs";

// Counts what is left to zarrita's own encoders.
let fallbacks = 0;
for (const id of ["blosc", "zstd", "zlib", "gzip", "lz4"]) {
	for (const name of [id, `numcodecs.${id}`].filter((each) => zarr.registry.has(each))) {
		const load = zarr.registry.get(name);
		zarr.registry.set(name, () => ++fallbacks && load());
	}
}
register(zarr.registry);

const REFERENCES = {
	blosc: (bytes) => Blosc.fromConfig({}).decode(bytes),
	zstd: (bytes) => Zstd.fromConfig({}).decode(bytes),
	"numcodecs.lz4": (bytes) => LZ4.fromConfig({}).decode(bytes),
	"numcodecs.zlib": inflateSync,
	gzip: gunzipSync,
};

async function stored(data, codecs, set = write) {
	const store = v3Store(data, { codecs: [BYTES, ...codecs] });
	await set(await openAt(store), null, vector(data));
	return { bytes: store.get("/c/0"), store };
}

test("the reference decoders read whatever the encoders write", async () => {
	const random = seeded(Number(process.env.FUZZ_SEED ?? 1));
	for (let run = Number(process.env.FUZZ_RUNS ?? 400); run > 0; run--) {
		const { data, codec } = randomCompression(random);
		const { bytes, store } = await stored(data, [codec], run % 2 ? write : zarr.set);
		const what = `${JSON.stringify(codec)} on ${data.length} of ${data.constructor.name}`;
		assert.equal(Buffer.compare(await REFERENCES[codec.name](bytes), bytesOf(data)), 0, what);
		assert.equal(
			Buffer.compare(bytesOf((await read(await openAt(store))).data), bytesOf(data)),
			0,
			what,
		);
	}
	assert.equal(fallbacks, 0);
});

const walk = (() => {
	const random = seeded(3);
	let level = 0;
	return new Int16Array(50_000).map(() => (level += Math.round(6 * random() - 3)));
})();

test("a shuffle before a compressor stores the bytes of the two in turn", async () => {
	for (const elementsize of [1, 2, 4, 5, 8]) {
		const shuffle = { name: "numcodecs.shuffle", configuration: { elementsize } };
		const { bytes } = await stored(walk, [shuffle, { name: "gzip", configuration: { level: 1 } }]);
		const [plain, count] = [bytesOf(walk), walk.byteLength / elementsize];
		const expected = plain.map(
			(_, at) => plain[(at % count) * elementsize + Math.floor(at / count)],
		);
		assert.equal(Buffer.compare(gunzipSync(bytes), expected), 0);
	}
});

test("the configuration is honoured", async () => {
	const of = async (name, configuration) => (await stored(walk, [{ name, configuration }])).bytes;
	for (const checksum of [false, true]) {
		assert.equal(Boolean((await of("zstd", { level: 3, checksum }))[4] & 4), checksum);
	}
	for (const [name, levels] of Object.entries({ gzip: [0, 1, 9], zstd: [-20, 1, 19] })) {
		const sizes = [];
		for (const level of levels) sizes.push((await of(name, { level })).length);
		assert.ok(sizes[0] > sizes[1] && sizes[1] > sizes[2], `${name}: ${sizes}`);
	}
	const blosc = { cname: "zstd", clevel: 5, shuffle: "bitshuffle", typesize: 8, blocksize: 4096 };
	const frame = await of("blosc", blosc);
	const blockLength = new DataView(frame.buffer).getUint32(8, true);
	assert.deepEqual([frame[2] >> 5, frame[2] & 7, frame[3], blockLength], [4, 4, 8, 4096]);
});

test("a variant that we lack is compressed by the earlier entry", async () => {
	for (const cname of ["blosclz", "lz4hc"]) {
		const before = fallbacks;
		const configuration = { cname, clevel: 5, shuffle: "shuffle", typesize: 2 };
		const { bytes } = await stored(walk, [{ name: "blosc", configuration }]);
		assert.deepEqual(await REFERENCES.blosc(bytes), bytesOf(walk));
		assert.ok(fallbacks > before);
	}
});
