import assert from "node:assert/strict";
import { CodecError } from "zarr-scale-offset";

export const BYTES = { name: "bytes", configuration: { endian: "little" } };
export const scaleOffset = (configuration) => ({ name: "scale_offset", configuration });
export const cast = (data_type, rest) => ({
	name: "cast_value",
	configuration: { data_type, ...rest },
});
export const legacy = (configuration) => ({ name: "numcodecs.fixedscaleoffset", configuration });
export const nanCode = (code) => ({
	scalar_map: { encode: [["NaN", code]], decode: [[code, "NaN"]] },
});

/** Kelvin in hundredths of a degree Celsius. */
export const PACKED = [scaleOffset({ offset: 273.15, scale: 100 }), cast("int16", nanCode(-32768))];

export const vector = (data) => ({ data, shape: [data.length], stride: [1] });
export const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
export const toBytes = (document) =>
	new TextEncoder().encode(typeof document === "string" ? document : JSON.stringify(document));
export const fromBytes = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** Validates a CodecError, thrown directly or as the cause of zarrita's error. */
export function failure(code, message = /./, fields = {}) {
	return (thrown) => {
		const error = thrown instanceof CodecError ? thrown : thrown.cause;
		assert.ok(error instanceof CodecError, thrown);
		assert.equal(error.code, code, error.message);
		assert.match(error.message, message);
		for (const [name, value] of Object.entries(fields)) assert.equal(error[name], value, name);
		return true;
	};
}

/** A Map that also serves ranges, and logs the keys that it is asked for. */
export class TestStore extends Map {
	requests = [];

	get(key) {
		this.requests.push(key);
		return super.get(key);
	}

	getRange(key, { offset, length, suffixLength }) {
		const bytes = this.get(key);
		return suffixLength ? bytes?.slice(-suffixLength) : bytes?.slice(offset, offset + length);
	}
}

/** A v3 array of one chunk that holds `stored`. */
export function v3Store(stored, metadata) {
	const document = {
		zarr_format: 3,
		node_type: "array",
		shape: [stored.length],
		data_type: stored.constructor.name.replace(/Big|Array/g, "").toLowerCase(),
		chunk_grid: { name: "regular", configuration: { chunk_shape: [stored.length] } },
		chunk_key_encoding: { name: "default" },
		fill_value: 0,
		codecs: [BYTES],
		attributes: {},
		...metadata,
	};
	return new TestStore([
		["/zarr.json", toBytes(document)],
		["/c/0", bytesOf(stored)],
	]);
}

/** A v2 array of one chunk that holds `stored`. */
export function v2Store(stored, metadata, attributes = {}) {
	const size = [stored.length];
	const defaults = { zarr_format: 2, shape: size, chunks: size, order: "C", fill_value: null };
	return new TestStore([
		["/.zarray", toBytes({ ...defaults, compressor: null, filters: null, ...metadata })],
		["/.zattrs", toBytes(attributes)],
		["/0", bytesOf(stored)],
	]);
}

export { seeded } from "../../bench/field.mjs";

export const grid = (...chunk_shape) => ({ name: "regular", configuration: { chunk_shape } });
export const transpose = (...order) => ({ name: "transpose", configuration: { order } });
export const sharding = (chunk_shape, codecs = [BYTES], rest = {}) => ({
	name: "sharding_indexed",
	configuration: { chunk_shape, codecs, index_codecs: [BYTES], ...rest },
});

/** A v3 array with no chunk stored. `chunks` is the shape of its chunks or shards. */
export function emptyStore(data_type, shape, chunks, metadata) {
	const store = v3Store(Uint8Array.of(), {
		data_type,
		shape,
		chunk_grid: grid(...chunks),
		...metadata,
	});
	store.delete("/c/0");
	return store;
}

/** Resolves once all that was only waiting on other promises has run. */
export const settled = () => new Promise(setImmediate);

/** Texts as `vlen-utf8` stores them. */
export function vlen(texts) {
	const count = (number) => bytesOf(Uint32Array.of(number));
	const parts = texts.map(toBytes).flatMap((bytes) => [count(bytes.length), bytes]);
	return new Uint8Array(Buffer.concat([count(texts.length), ...parts]));
}
