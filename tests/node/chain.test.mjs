// createChain: forms of input, configurations, errors and limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { CodecError, createChain } from "zarr-scale-offset";
import {
	BYTES,
	bytesOf,
	cast,
	failure,
	legacy,
	nanCode,
	PACKED,
	scaleOffset,
	vector,
} from "../support/helpers.mjs";

const packed = createChain({ dataType: "float32", fillValue: Number.NaN, codecs: PACKED });
const chainOf = (dataType, ...codecs) => createChain({ dataType, codecs });
const unpack = (code) =>
	code === -32768 ? Number.NaN : Math.fround(Math.fround(code / 100) + Math.fround(273.15));
const CODES = Int16Array.from({ length: 40 }, (_, i) => (i % 7 ? 97 * i - 900 : -32768));
const VALUES = Float32Array.from(CODES, unpack);

test("a scalar, a 0-d chunk and a one-element array give one value, each in its own form", () => {
	assert.equal(packed.encode(291.37), 1822);
	assert.deepEqual(packed.encode(Float32Array.of(291.37)), Int16Array.of(1822));
	const zeroD = (data) => ({ data, shape: [], stride: [] });
	assert.deepEqual(packed.encode(zeroD(Float32Array.of(291.37))), zeroD(Int16Array.of(1822)));
	assert.deepEqual([packed.encodedDataType, packed.encodedFillValue], ["int16", -32768]);
	assert.equal(chainOf("float64", cast("int64")).encode(2 ** 60), 2n ** 60n);
	assert.equal(chainOf("float32", cast("bfloat16")).encode(1.01), 1.0078125);
});

test("a scalar that its type cannot hold is refused, not rounded or wrapped", () => {
	for (const [dataType, x] of [
		["int16", 1.5],
		["uint8", 256],
		["int8", Number.NaN],
		["int64", 2n ** 63n],
		["int64", 2 ** 60],
	]) {
		assert.throws(() => chainOf(dataType).encode(x), failure("invalid_input", /./, { value: x }));
	}
});

test("a bad or mapped value is found on either side of each block boundary", () => {
	for (const [dataType, Type] of [
		["float32", Float32Array],
		["float64", Float64Array],
	]) {
		const chain = chainOf(dataType, cast("int16", nanCode(-1)));
		const block = 65536 / Type.BYTES_PER_ELEMENT;
		for (const length of [block - 1, block, block + 1, block + 16, 2 * block + 17]) {
			const codes = Int16Array.from({ length }, (_, i) => i % 30011);
			for (const index of [0, block - 2, block - 1, block, block + 1, length - 1].filter(
				(i) => i < length,
			)) {
				const data = Type.from(codes);
				data[index] = Number.NaN;
				assert.deepEqual(chain.encode(data), codes.with(index, -1));
				assert.deepEqual(bytesOf(chain.decode(codes.with(index, -1))), bytesOf(data));
				data.fill(1e9, index);
				assert.throws(
					() => chain.encode(data),
					failure("out_of_range", /./, { index, value: 1e9 }),
				);
			}
		}
	}
});

test("an error names its codec, element and remedy", () => {
	const fields = { codec: "cast_value", index: 1, value: 1000, name: "CodecError" };
	const message =
		/^cast_value: cannot encode 1000 at index 1: 72685 does not fit int16 .*out_of_range$/;
	assert.throws(
		() => packed.encode(Float32Array.of(280, 1000)),
		failure("out_of_range", message, fields),
	);
});

test("out is filled and returned", () => {
	const out = new Float32Array(45).subarray(3, 43);
	assert.equal(packed.decode(CODES, out), out);
	assert.deepEqual(out, VALUES);
	assert.equal(packed.decode(vector(CODES), out).data, out);
});

test("views, shared memory, Buffers, other realms and empty arrays work, and stay unchanged", () => {
	const inside = (buffer) => {
		const view = new Int16Array(buffer, 6, CODES.length);
		view.set(CODES);
		return view;
	};
	const foreign = runInNewContext(`Int16Array.of(${CODES})`);
	for (const input of [inside(new ArrayBuffer(200)), inside(new SharedArrayBuffer(200)), foreign]) {
		const result = packed.decode(input);
		assert.deepEqual(result, VALUES);
		assert.equal(result.buffer.byteLength, result.byteLength);
		assert.deepEqual([...input], [...CODES]);
	}
	assert.deepEqual([...packed.decode(CODES, runInNewContext("new Float32Array(40)"))], [...VALUES]);
	assert.deepEqual(
		chainOf("int16", cast("uint8")).decode(Buffer.from([1, 200])),
		Int16Array.of(1, 200),
	);
	assert.deepEqual(packed.decode(new Int16Array(0)), new Float32Array(0));
	assert.notEqual(chainOf("int16").decode(CODES).buffer, CODES.buffer);
});

test("float16 travels as bits, and a Float16Array is accepted where there is one", () => {
	const chain = chainOf("float16", scaleOffset({ scale: 2 }));
	const Half = globalThis.Float16Array ?? Uint16Array;
	const one = new Half(Uint16Array.of(0x3c00).buffer);
	assert.deepEqual(chain.encode(one), Uint16Array.of(0x4000));
	assert.deepEqual(bytesOf(chain.decode(one, new Half(1))), Uint8Array.of(0, 0x38));
});

test("a wrong array, out or chunk is invalid_input", () => {
	const detached = (array) => {
		structuredClone(array.buffer, { transfer: [array.buffer] });
		return array;
	};
	const same = new Float32Array(8);
	for (const [run, message] of [
		[() => packed.decode(new Uint16Array(4)), /must be Int16Array for int16, but is Uint16Array/],
		[() => packed.decode([1, 2]), /is Array/],
		[() => packed.decode("1"), /is String/],
		[() => packed.decode(null), /is Null/],
		[() => packed.decode(new DataView(CODES.buffer)), /is DataView/],
		[() => packed.decode(CODES, new Float64Array(40)), /out must be Float32Array/],
		[() => packed.decode(CODES, new Float32Array(41)), /41.*40/],
		[() => packed.decode(detached(CODES.slice())), /detached/],
		[() => packed.decode(vector(detached(CODES.slice()))), /detached/],
		[() => packed.decode(CODES, detached(VALUES.slice())), /detached/],
		[() => packed.decode({ data: CODES, shape: [7, 6], stride: [6, 1] }), /40 elements.*42/],
		[() => packed.decode({ data: CODES, shape: "40" }), /shape/],
		[() => packed.decode(1, same), /scalar/],
		[() => chainOf("float32", scaleOffset({ scale: 2 })).encode(same, same), /shares memory/],
	]) {
		assert.throws(run, failure("invalid_input", message));
	}
});

test("the list from zarr.json is taken as it stands", () => {
	const shard = (codecs) => ({ name: "sharding_indexed", configuration: { codecs } });
	for (const codecs of [
		[...PACKED, "bytes", { name: "zstd" }],
		[shard([...PACKED, BYTES]), "crc32c"],
		[PACKED[0], shard([PACKED[1], "bytes"])],
		["scale_offset", ...PACKED],
	]) {
		assert.deepEqual(createChain({ dataType: "<f4", codecs }).decode(CODES), VALUES);
	}
	assert.throws(
		() => chainOf("float32", { name: "transpose" }, BYTES),
		failure("invalid_config", /transpose/),
	);
});

test("createChain never takes a chain for the legacy filter", () => {
	const filterCast = cast("int16", { rounding: "nearest-even", out_of_range: "wrap" });
	assert.equal(chainOf("float32", PACKED[0], filterCast).decode(1), unpack(1));
	const asFilter = chainOf("float32", legacy({ offset: 273.15, scale: 100, astype: "<i2" }));
	assert.equal(asFilter.decode(1), Math.fround(1 / 100 + 273.15));
	assert.notEqual(asFilter.decode(2), unpack(2));
});

test("scalars in metadata are read in each spelling", () => {
	const offsetOf = (dataType, offset) => chainOf(dataType, scaleOffset({ offset })).decode(0);
	for (const [dataType, given, expected] of [
		["float32", "0x3f800000", 1],
		["float32", "0x3c00", 1],
		["float32", "0x3fb999999999999a", Math.fround(0.1)],
		["bfloat16", "0x3f80", 1],
		["float8_e4m3", "0x38", 1],
		["float32", "5", 5],
		["float32", 5n, 5],
		["int16", "-12", -12],
		["int16", "+12", 12],
		["int64", "1152921504606846977", 2n ** 60n + 1n],
		["int64", -(2 ** 63), -(2n ** 63n)],
		["int64", 2 ** 63, 2n ** 63n - 1n],
		["uint64", 2n ** 64n, 2n ** 64n - 1n],
	]) {
		assert.equal(offsetOf(dataType, given), expected, `${given} in ${dataType}`);
	}
});

test("a bad configuration is refused, with its cause", () => {
	for (const [dataType, codec, message] of [
		["float32", scaleOffset({ scale: 0 }), /zero/],
		["float32", scaleOffset({ scale: "0" }), /zero/],
		["float16", scaleOffset({ scale: 1e-9 }), /zero in float16/],
		["float32", scaleOffset({ scale: "Infinity" }), /finite/],
		["float32", scaleOffset({ offset: Number.NaN }), /finite/],
		["float32", scaleOffset({ offset: 1e39 }), /cannot hold/],
		["float32", scaleOffset({ offset: null }), /offset .* null/],
		["float32", scaleOffset({ offset: true }), /true/],
		["float32", scaleOffset({ scael: 2 }), /unknown key "scael"/],
		["float32", scaleOffset(null), /object/],
		["float32", scaleOffset(new Map([["scale", 2]])), /object/],
		["int16", scaleOffset({ scale: 1.5 }), /whole number/],
		["int16", scaleOffset({ scale: "0x0001" }), /whole number/],
		["uint8", scaleOffset({ offset: -1 }), /cannot hold/],
		["int64", scaleOffset({ offset: 2 ** 60 }), /withScaleOffset/],
		["float32", { name: "cast_value" }, /data_type/],
		["float32", cast("int8", { rounding: "up" }), /nearest-even/],
		["float64", cast("float32", { out_of_range: "wrap" }), /integer/],
		["float32", cast("int8", { scalar_map: { encode: [[1]] } }), /pair/],
		["float32", cast("int8", { scalar_map: { encode: [["NaN", 200]] } }), /result .* 200/],
		["float32", cast("int8", { scalar_map: { both: [] } }), /both/],
		["float32", legacy({ scale: 1 }), /offset/],
		["float32", legacy({ scale: 1, offset: 0, dtype: "<f8" }), /float64.*float32/],
	]) {
		assert.throws(
			() => chainOf(dataType, codec),
			failure("invalid_config", message, { codec: codec.name }),
		);
	}
	for (const name of ["bool", "complex64", "string", "<c8", ""]) {
		assert.throws(() => chainOf(name), failure("unsupported_data_type"));
		assert.throws(() => chainOf("float32", cast(name)), failure("unsupported_data_type"));
	}
});

test("the fill value is encoded as an element, except by the legacy filter", () => {
	const fillOf = (fillValue, ...codecs) =>
		createChain({ dataType: "float32", fillValue, codecs }).encodedFillValue;
	assert.equal(fillOf("0x7fc00000", ...PACKED), -32768);
	assert.equal(fillOf(0.5, cast("uint8")), 0);
	assert.equal(fillOf(undefined, ...PACKED), undefined);
	assert.equal(fillOf(Number.NaN, legacy({ offset: 1, scale: 2, astype: "u2" })), Number.NaN);
	assert.throws(() => fillOf(1e6, ...PACKED), failure("out_of_range", /fill value/));
	assert.throws(() => fillOf("NaN", cast("uint8")), failure("not_finite", /fill value/));
});

test("the legacy filter refuses what numcodecs would store as garbage", () => {
	const chain = (astype) => chainOf("float32", legacy({ offset: 0, scale: 10, astype }));
	assert.throws(() => chain("i2").encode(Number.NaN), failure("not_finite"));
	assert.throws(() => chain("i2").encode(4000), failure("out_of_range"));
	assert.throws(() => chain("f4").encode(3e38), failure("out_of_range"));
	assert.equal(chain("f4").encode(Number.NaN), Number.NaN);
});

test("toJSON leaves defaults out and loses nothing to JSON", () => {
	const saved = (dataType, ...codecs) =>
		JSON.parse(JSON.stringify(chainOf(dataType, ...codecs, BYTES)));
	assert.deepEqual(saved("float32", ...PACKED), PACKED);
	assert.deepEqual(saved("int8", scaleOffset({ offset: 0, scale: 1 })), [{ name: "scale_offset" }]);
	assert.deepEqual(saved("int8", scaleOffset({ offset: -0 })), [{ name: "scale_offset" }]);
	assert.deepEqual(saved("float32", scaleOffset({ scale: "0x3f800000" })), [
		scaleOffset({ scale: "0x3f800000" }),
	]);
	assert.deepEqual(saved("int64", scaleOffset({ offset: 2n ** 60n, scale: 2n })), [
		scaleOffset({ offset: "1152921504606846976", scale: 2 }),
	]);
	assert.deepEqual(saved("float32", scaleOffset({ offset: -0 })), [
		scaleOffset({ offset: "-0.0" }),
	]);
	const given = { rounding: "nearest-even", scalar_map: { encode: [[Number.NaN, -(2 ** 63)]] } };
	assert.deepEqual(saved("float64", cast("int64", given)), [
		cast("int64", { scalar_map: { encode: [["NaN", "-9223372036854775808"]] } }),
	]);
});

test("a chain keeps its configuration, whatever happens to the caller's copy", () => {
	const configuration = { scale: 2 };
	const chain = chainOf("int16", scaleOffset(configuration));
	configuration.scale = 3;
	// Enough others that the first is dropped from wasm, and compiled again.
	for (let i = 0; i < 2000; i++) chainOf("int16");
	assert.equal(chain.encode(5), 10);
});

test("a scalar_map holds 65,536 pairs, and a chain 32 codecs", () => {
	const keys = Uint16Array.from({ length: 65536 }, (_, i) => i * 40503);
	const mapped = (encode) => chainOf("uint16", cast("int32", { scalar_map: { encode } }));
	const pairs = Array.from(keys, (key) => [key, -key]);
	assert.deepEqual(
		mapped(pairs).encode(keys),
		Int32Array.from(keys, (key) => -key),
	);
	assert.throws(
		() => mapped([...pairs, [0, 0]]),
		failure("invalid_config", /65537 .* limit is 65536/),
	);
	assert.throws(() => mapped(new Array(2 ** 32 - 1)), failure("invalid_config", /limit/));
	const shifts = (count) => chainOf("int16", ...new Array(count).fill(scaleOffset({ offset: 1 })));
	assert.equal(shifts(32).decode(0), 32);
	assert.throws(() => shifts(33), CodecError);
});
