import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createChain, planPacking, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { arrayClass } from "../support/elements.mjs";
import { failure, seeded, vector } from "../support/helpers.mjs";
import { scalarOf, TYPES } from "../support/reference.mjs";

register(zarr.registry);

const STORED = Object.keys(TYPES).filter((name) => name !== "float8_e8m0fnu");
const INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"];
const RUNS = { seed: 7, numRuns: process.env.EXHAUSTIVE ? 200_000 : 3000 };

/** Asserts the guarantee on `data`, and returns the largest error. */
function assertKeepsPromise(plan, data) {
	const chain = createChain({ ...plan, codecs: JSON.parse(JSON.stringify(plan.codecs)) });
	assert.equal(chain.encodedDataType, plan.storedType);
	assert.ok(Number.isFinite(plan.maxError));
	const back = chain.decode(chain.encode(data));
	let largest = 0;
	for (const [i, x] of data.entries()) {
		const error =
			Number.isNaN(x) && Number.isNaN(back[i]) ? 0 : x > back[i] ? x - back[i] : back[i] - x;
		if (!(error <= plan.maxError))
			assert.fail(`${x} came back as ${back[i]}: ${JSON.stringify(plan.codecs)}`);
		if (error > largest) largest = Number(error);
	}
	return largest;
}

function spread(Type, min, max, count) {
	const random = seeded(count);
	const between = (t) => Math.min(max, Math.max(min, min * (1 - t) + max * t));
	return Type.of(min, max, Number.NaN, ...Array.from({ length: count }, () => between(random())));
}

const floatRange = (Type, any) =>
	fc
		.oneof(
			fc.tuple(any, any),
			fc.tuple(any, fc.integer({ min: 0, max: 56 })).map(([x, bits]) => [x, x * (1 - 2 ** -bits)]),
			fc
				.tuple(any, fc.double({ min: -1, max: 1, noNaN: true }))
				.map(([x, share]) => [x, x * share]),
		)
		.map((ends) => spread(Type, ...Type.from(ends).sort(), 300));
const FINITE = { noNaN: true, noDefaultInfinity: true };
const FLOATS = fc.oneof(
	floatRange(Float32Array, fc.float(FINITE)),
	floatRange(Float64Array, fc.double(FINITE)),
);

test("no float in a range exceeds the stated error", () => {
	const check = (values, storedType) =>
		void assertKeepsPromise(planPacking(values, { storedType }), values);
	fc.assert(fc.property(FLOATS, fc.constantFrom(...STORED), check), RUNS);
});

test("a range that ends at the largest float32 has a plan", () => {
	const data = spread(Float32Array, 8.528719772359681e37, 3.4028234663852886e38, 300);
	for (const storedType of STORED) assertKeepsPromise(planPacking(data, { storedType }), data);
});

test("integers are lossless when their span fits, and refused when it does not", () => {
	const data = fc.constantFrom(...INTEGERS).chain((name) => {
		const { min, max } = TYPES[name];
		return fc
			.tuple(fc.bigInt(min, max), fc.nat(64), fc.bigInt(0n, max - min))
			.map(([low, shift, size]) => {
				const span = (size >> BigInt(shift)) % (max - low + 1n);
				const values = Array.from({ length: 102 }, (_, i) => low + (span * BigInt(i)) / 101n);
				return [arrayClass(name).from(values, name.endsWith("64") ? (x) => x : Number), span];
			});
	});
	const check = ([values, span], storedType) => {
		const { min, max, isFloat, mantissa, last } = TYPES[storedType];
		const planning = () => planPacking(values, { storedType });
		const room = isFloat
			? 2 * Math.min(2 ** (mantissa + 1), Math.floor(scalarOf(storedType, last)))
			: max - min;
		if (span > room)
			return assert.throws(planning, failure("invalid_input", /storedType uint\d+ can/));
		const plan = planning();
		assertKeepsPromise(plan, values);
		assert.deepEqual([plan.maxError, plan.fillValue], [0, values[0]]);
		// zarr-python checks each parameter against the array's own type.
		for (const codec of plan.codecs.filter(({ name }) => name === "scale_offset")) {
			createChain({ dataType: plan.dataType, codecs: [codec] });
		}
	};
	fc.assert(fc.property(data, fc.constantFrom(...STORED), check), RUNS);
});

test("every float16 keeps within the stated error", () => {
	const widen = createChain({
		dataType: "float64",
		codecs: [{ name: "cast_value", configuration: { data_type: "float16" } }],
	});
	const all = widen.decode(Uint16Array.from({ length: 65536 }, (_, i) => i));
	for (const [min, max] of [
		[-65504, 65504],
		[271, 305],
		[0, 1e-6],
		[-1, 3],
	]) {
		const values = all.filter((x) => x >= min && x <= max);
		for (const storedType of ["uint8", "int8", "uint16", "int32"]) {
			const plan = planPacking({ dataType: "float16", min, max }, { storedType });
			const chain = createChain(plan);
			const back = widen.decode(chain.decode(chain.encode(widen.encode(values))));
			assert.ok(
				values.every((x, i) => Math.abs(x - back[i]) <= plan.maxError),
				`${min} ${max} ${storedType}`,
			);
		}
	}
});

test("the stated error is within a few percent of half a step", () => {
	for (const [Type, min, max, storedType, steps] of [
		[Float32Array, 271, 305, "uint8", 254],
		[Float32Array, -50, 60, "int16", 65534],
		[Float32Array, 0, 20195, "uint16", 65534],
		[Float32Array, -3e38, 3e38, "uint16", 65534],
		[Float32Array, 1e-37, 9e-37, "uint16", 65534],
		[Float64Array, 1e9, 1e9 + 1, "uint16", 65534],
		[Float64Array, 271, 305, "uint32", 2 ** 32 - 2],
		[Float64Array, -1.7e308, 1.7e308, "uint8", 254],
		[Float64Array, 0, 1e-310, "int16", 65534],
	]) {
		const data = spread(Type, min, max, 5000);
		const plan = planPacking(data, { storedType });
		const halfStep = (max / 2 - min / 2) / steps;
		assert.ok(plan.maxError <= 1.04 * halfStep, `${min} to ${max}: ${plan.maxError / halfStep}`);
		assert.ok(assertKeepsPromise(plan, data) > 0.95 * halfStep);
	}
});

test("an error bound picks the narrowest type that meets it", () => {
	const range = { dataType: "float64", min: 0, max: 254 };
	const storedFor = (maxError) => planPacking(range, { maxError }).storedType;
	assert.deepEqual([0.51, 0.49, 0.002, 0.0019].map(storedFor), [
		"uint8",
		"uint16",
		"uint16",
		"uint32",
	]);
	assert.equal(planPacking(Int32Array.of(-70000, -69745), { maxError: 0 }).storedType, "uint8");
});

test("a bound that cannot be met names one that can", () => {
	const range = { dataType: "float32", min: -1000, max: 1000 };
	assert.throws(
		() => planPacking(range, { maxError: 1e-9 }),
		(error) => {
			const best = Number(error.message.match(/smallest that can is (\S+),/)[1]);
			assert.equal(planPacking(range, { maxError: best }).maxError, best);
			return failure("invalid_input")(error);
		},
	);
});

test("constant, missing and empty data, and a few values far from zero, are kept exactly", () => {
	for (const values of [
		[7.1, 7.1],
		[0],
		[Number.NaN],
		[],
		[1e7, 1e7 + 5],
		[3.4028234e38],
		[1e-45, 0],
	]) {
		const data = Float32Array.from(values);
		const plan = planPacking(data, { maxError: 0 });
		assert.deepEqual([plan.maxError, plan.storedType, plan.fillValue], [0, "uint8", Number.NaN]);
		assertKeepsPromise(plan, data);
	}
});

test("the scan covers every block, and names an infinity", () => {
	const data = new Float32Array(100_000).fill(1);
	[data[40_000], data[99_999]] = [-5, 9];
	const goal = { storedType: "int16" };
	assert.deepEqual(
		planPacking(data, goal),
		planPacking({ dataType: "<f4", min: -5, max: 9 }, goal),
	);
	data[70_001] = -Infinity;
	const fields = { index: 70_001, value: -Infinity };
	assert.throws(
		() => planPacking(data, goal),
		failure("not_finite", /only finite values and NaN/, fields),
	);
});

test("a bad source or goal is refused", () => {
	const data = Float32Array.of(1, 2);
	const range = (min, max, dataType = "float32") => ({ dataType, min, max });
	for (const [source, goal, code] of [
		[[1, 2], { maxError: 1 }, "invalid_input"],
		[data, {}, "invalid_input"],
		[data, undefined, "invalid_input"],
		[data, { maxError: -1 }, "invalid_input"],
		[data, { maxError: Number.NaN }, "invalid_input"],
		[data, { maxError: 1, storedType: "uint8" }, "invalid_input"],
		[data, { maxError: 1, prefer: "speed" }, "invalid_input"],
		[data, { storedType: "uint8", prefer: "size" }, "invalid_input"],
		[data, { maxError: 1, convention: "CF" }, "invalid_input"],
		[data, { storedType: "float16", convention: "cf" }, "invalid_input"],
		[data, { storedType: "int64", convention: "cf" }, "invalid_input"],
		[range(2n ** 60n, 2n ** 60n, "int64"), { maxError: 0, convention: "cf" }, "invalid_input"],
		[data, { storedType: "bool" }, "unsupported_data_type"],
		[data, { storedType: "float8_e8m0fnu" }, "invalid_input"],
		[range(0, 2 ** 40, "int64"), { maxError: 1 }, "invalid_input"],
		[range(2, 1), { maxError: 1 }, "invalid_input"],
		[range(0, 300, "uint8"), { maxError: 1 }, "invalid_input"],
		[range(0, Infinity), { maxError: 1 }, "not_finite"],
	]) {
		assert.throws(() => planPacking(source, goal), failure(code));
	}
});

test("a plan is ready for zarr.create", async () => {
	const data = spread(Float32Array, 271, 305, 97);
	const { dataType, codecs, fillValue, maxError } = planPacking(data, { maxError: 0.01 });
	assert.equal(codecs.at(-1).name, "bytes");
	const store = new Map();
	const array = await zarr.create(store, {
		shape: [101],
		chunkShape: [64],
		dtype: dataType,
		codecs,
		fillValue,
	});
	await zarr.set(array, [zarr.slice(100)], vector(data));
	const { data: back } = await zarr.get(await zarr.open(store, { kind: "array" }));
	assert.ok(data.every((x, i) => Object.is(x, back[i]) || Math.abs(x - back[i]) <= maxError));
	assert.equal(back[100], Number.NaN);
});

const stepOf = (plan) => plan.attributes?.scale_factor ?? 1 / plan.codecs[0].configuration.scale;

/** Packs and unpacks as any CF reader and writer do, and asserts the guarantee. */
function assertCfKeepsPromise(plan, data) {
	const { scale_factor, add_offset, _FillValue } = JSON.parse(JSON.stringify(plan)).attributes;
	const { min, max } = TYPES[plan.storedType];
	assert.deepEqual([plan.dtype, plan.fillValue], [plan.storedType, _FillValue]);
	for (const x of Array.from(data, Number).filter((x) => !Number.isNaN(x))) {
		const exact = (x - add_offset) / scale_factor;
		const code = Math.abs(exact % 1) === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
		const back = code * scale_factor + add_offset;
		const error = Math.abs(back - x);
		if (!(min <= code && code <= max && code !== _FillValue && error <= plan.maxError))
			assert.fail(`${x} came back from ${code} as ${back}: ${JSON.stringify(plan)}`);
	}
}

test("the coarsest step keeps the guarantee, in the type that precision would take", () => {
	const check = (values, bits, isBinary, convention) => {
		const share = (values[1] / 2 - values[0] / 2 || 1) * 2 ** -bits;
		const maxError = isBinary ? 2 ** Math.round(Math.log2(share)) : share;
		let precise;
		try {
			precise = planPacking(values, { maxError, convention });
		} catch (error) {
			return failure("invalid_input")(error);
		}
		const coarse = planPacking(values, { maxError, convention, prefer: "size" });
		assert.ok(TYPES[coarse.storedType].max <= TYPES[precise.storedType].max);
		for (const plan of [precise, coarse]) {
			assert.ok(plan.maxError <= maxError);
			(convention === "cf" ? assertCfKeepsPromise : assertKeepsPromise)(plan, values);
		}
	};
	const bits = fc.integer({ min: -30, max: 300 }).map((tenths) => tenths / 10);
	fc.assert(fc.property(FLOATS, bits, fc.boolean(), fc.constantFrom("codecs", "cf"), check), RUNS);
});

test("the coarsest step is nearly twice the error, and leaves room on both sides", () => {
	for (const convention of ["codecs", "cf"]) {
		const keepsPromise = convention === "cf" ? assertCfKeepsPromise : assertKeepsPromise;
		for (const [Type, min, max, maxError, storedType] of [
			[Float32Array, -1.8, 34, 0.005, "uint16"],
			[Float32Array, 271, 305, 0.25, "uint8"],
			[Float32Array, 0, 100, 0.3, "uint8"],
			[Float64Array, 0, 1000, 1e-4, "uint32"],
		]) {
			const plan = planPacking(Type.of(min, max), { maxError, prefer: "size", convention });
			assert.equal(plan.storedType, storedType);
			assert.ok(stepOf(plan) > 1.98 * maxError, `${stepOf(plan)}`);
			const room = (max - min) / 10;
			keepsPromise(plan, spread(Type, min - room, max + room, 5000));
		}
	}
});

test("a bound that is a power of two puts whole values on whole codes", () => {
	const plan = planPacking(Float32Array.of(0, 20195), { maxError: 0.25, prefer: "size" });
	const codes = createChain(plan).encode(Float32Array.of(0, 1, 20195, 30000));
	assert.deepEqual([plan.maxError, ...codes], [0.25, 0, 2, 40390, 60000]);
});

test("a dry cell stays zero under the coarsest step", () => {
	const data = Float32Array.of(0, 731);
	for (const maxError of [0.013, 0.25, 3]) {
		const chain = createChain(planPacking(data, { maxError, prefer: "size" }));
		assert.equal(chain.decode(chain.encode(0)), 0);
	}
});

test("one value, or none, gets a step that meets the bound", () => {
	for (const values of [[0], [Number.NaN], [], [273.15, 273.15]]) {
		const data = Float32Array.from(values);
		const centre = data[0] || 0;
		const later = spread(Float32Array, centre - 2, centre + 2, 1000);
		assertKeepsPromise(planPacking(data, { maxError: 0.01 }), later);
		assertCfKeepsPromise(planPacking(data, { maxError: 0.01, convention: "cf" }), later);
		const exact = createChain(planPacking(data, { maxError: 0 }));
		assert.throws(() => exact.encode(centre + 0.49), failure("out_of_range"));
	}
	for (const value of [1e-3, 7.1, -1e30]) {
		const data = Float32Array.of(value);
		assert.equal(assertKeepsPromise(planPacking(data, { maxError: 0.01 }), data), 0);
	}
});

test("CF keeps integers exactly where they fit, and within the bound where they do not", () => {
	const data = Int32Array.from({ length: 255 }, (_, i) => i - 70_000);
	for (const goal of [{ maxError: 0 }, { storedType: "int8" }, { maxError: 0.4, prefer: "size" }]) {
		const plan = planPacking(data, { ...goal, convention: "cf" });
		assert.deepEqual([plan.maxError, stepOf(plan), plan.storedType.endsWith("8")], [0, 1, true]);
		assertCfKeepsPromise(plan, data);
	}
	const wide = BigInt64Array.from({ length: 1000 }, (_, i) => BigInt(i) ** 4n);
	assertCfKeepsPromise(planPacking(wide, { maxError: 1000, convention: "cf" }), wide);
});

test("a plan spreads into zarr.create, also after JSON or a clone", async () => {
	const floats = Float64Array.of(271, 305);
	const integers = BigInt64Array.of(2n ** 60n + 1n, 2n ** 60n + 99n);
	for (const [data, goal, unwritten] of [
		[floats, { maxError: 0.01, prefer: "size" }, Number.NaN],
		[floats, { maxError: 0.01, convention: "cf" }, Number.NaN],
		[integers, { maxError: 0 }, integers[0]],
		[BigInt64Array.of(-5n, 5n), { maxError: 0 }, -5n],
	]) {
		const plan = planPacking(data, goal);
		assert.equal(plan.requires, data === integers ? "withScaleOffset" : undefined);
		for (const copy of [plan, JSON.parse(JSON.stringify(plan)), structuredClone(plan)]) {
			const store = new Map();
			await zarr.create(store, { ...copy, shape: [3], chunkShape: [2] });
			const isWrapped = plan.requires || plan.attributes;
			const opened = isWrapped ? withScaleOffset(store, { cf: true }) : store;
			const array = await zarr.open(opened, { kind: "array" });
			await zarr.set(array, [zarr.slice(2)], vector(data));
			const { data: back } = await zarr.get(array);
			assert.ok(data.every((x, i) => Math.abs(Number(x - back[i])) <= plan.maxError));
			assert.equal(back[2], unwritten);
		}
	}
});

test("every value in a plan's range keeps the guarantee", () => {
	const check = (values, bits, isBinary, convention, prefer) => {
		const share = (values[1] / 2 - values[0] / 2 || 1) * 2 ** -bits;
		const maxError = isBinary ? 2 ** Math.round(Math.log2(share)) : share;
		let plan;
		try {
			plan = planPacking(values, { maxError, convention, prefer });
		} catch (error) {
			return failure("invalid_input")(error);
		}
		const { min, max } = plan.range;
		assert.ok(min <= values[0] && values[1] <= max);
		if (convention === "cf") assertCfKeepsPromise(plan, spread(Float64Array, min, max, 300));
		else assertKeepsPromise(plan, spread(values.constructor, min, max, 300));
	};
	const bits = fc.integer({ min: -30, max: 300 }).map((tenths) => tenths / 10);
	const choices = [fc.constantFrom("codecs", "cf"), fc.constantFrom("size", "precision")];
	fc.assert(fc.property(FLOATS, bits, fc.boolean(), ...choices, check), RUNS);
	assert.deepEqual(planPacking(BigInt64Array.of(-5n, 5n), { maxError: 0 }).range, {
		min: -5n,
		max: 5n,
	});
});

test("a CF plan for size has a range that is wider on both sides", () => {
	for (const [min, max, maxError] of [
		[200, 330, 0.005],
		[0, 100, 0.5],
		[0, 300, 0.25],
		[-40, -3, 0.125],
	]) {
		const goal = { maxError, convention: "cf", prefer: "size" };
		const { range } = planPacking({ dataType: "float32", min, max }, goal);
		const room = (max - min) / 10;
		assert.ok(range.min < min - room && range.max > max + room, JSON.stringify(range));
	}
});

test("a bound that only codes around zero can meet is met", () => {
	const data = spread(Float32Array, 0, 20195, 5000);
	const plan = planPacking(data, { maxError: 0.003 });
	assert.equal(plan.storedType, "int32");
	assertKeepsPromise(plan, data);
});
