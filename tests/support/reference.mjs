// An exact reference in big-integer arithmetic, written from the specs and sharing nothing with
// the product. Elements are bit patterns, as bigints. A refusal is an error code, as a string.

const int = (width, signed) => {
	const min = signed ? -(1n << BigInt(width - 1)) : 0n;
	return { width, signed, min, max: min + (1n << BigInt(width)) - 1n };
};

/** `last` is the pattern of the largest finite value; `nan` the pattern that "NaN" stands for. */
const float = (width, mantissa, bias, last, nan, infinity) => ({
	width,
	mantissa,
	bias,
	last,
	nan,
	infinity,
	isFloat: true,
});

export const TYPES = {
	...Object.fromEntries(
		[2, 4, 8, 16, 32, 64].flatMap((width) => [
			[`int${width}`, int(width, true)],
			[`uint${width}`, int(width, false)],
		]),
	),
	float4_e2m1fn: float(4, 1, 1, 0x7n),
	float6_e2m3fn: float(6, 3, 1, 0x1fn),
	float6_e3m2fn: float(6, 2, 3, 0x1fn),
	float8_e3m4: float(8, 4, 3, 0x6fn, 0x78n, 0x70n),
	float8_e4m3: float(8, 3, 7, 0x77n, 0x7cn, 0x78n),
	float8_e4m3b11fnuz: float(8, 3, 11, 0x7fn, 0x80n),
	float8_e4m3fnuz: float(8, 3, 8, 0x7fn, 0x80n),
	float8_e5m2: float(8, 2, 15, 0x7bn, 0x7en, 0x7cn),
	float8_e5m2fnuz: float(8, 2, 16, 0x7fn, 0x80n),
	float8_e8m0fnu: { ...float(8, 0, 127, 0xfen, 0xffn), onlyPowers: true },
	bfloat16: float(16, 7, 127, 0x7f7fn, 0x7fc0n, 0x7f80n),
	float16: float(16, 10, 15, 0x7bffn, 0x7e00n, 0x7c00n),
	float32: float(32, 23, 127, 0x7f7fffffn, 0x7fc00000n, 0x7f800000n),
	float64: float(64, 52, 1023, 0x7fefffffffffffffn, 0x7ff8n << 48n, 0x7ffn << 52n),
};

export const ROUNDINGS = [
	"nearest-even",
	"towards-zero",
	"towards-positive",
	"towards-negative",
	"nearest-away",
];

export const sizeOf = (name) => Math.ceil(TYPES[name].width / 8);
const signBit = (type) => (type.onlyPowers ? 0n : 1n << BigInt(type.width - 1));

// A value is NAN, or ±top/bottom with a bottom of zero for an infinity.
const NAN = { isNan: true };
const ratio = (negative, top, bottom = 1n) => ({ negative, top, bottom });
const whole = (n) => ratio(n < 0n, n < 0n ? -n : n);
const signed = ({ negative, top }) => (negative ? -top : top);
const timesPower = (negative, top, exponent, bottom = 1n) =>
	exponent < 0
		? ratio(negative, top, bottom << BigInt(-exponent))
		: ratio(negative, top << BigInt(exponent), bottom);

export function valueOfBits(name, bits) {
	const type = TYPES[name];
	const pattern = BigInt.asUintN(type.width, bits);
	if (!type.isFloat) return whole(type.signed ? BigInt.asIntN(type.width, bits) : pattern);
	const negative = (pattern & signBit(type)) !== 0n;
	const size = pattern & ~signBit(type);
	if (size === type.infinity) return ratio(negative, 1n, 0n);
	if (pattern === type.nan || size > type.last) return NAN;
	const one = 1n << BigInt(type.mantissa);
	const exponent = Number(size / one);
	const unit = -type.bias - type.mantissa;
	return exponent === 0 && !type.onlyPowers
		? timesPower(negative, size, unit + 1)
		: timesPower(negative, one + (size % one), unit + exponent);
}

function roundMagnitude({ negative, top, bottom }, rounding) {
	const below = top / bottom;
	const twiceRest = 2n * (top % bottom);
	if (twiceRest === 0n || rounding === "towards-zero") return below;
	let up;
	if (rounding === "towards-positive") up = !negative;
	else if (rounding === "towards-negative") up = negative;
	else if (twiceRest !== bottom) up = twiceRest > bottom;
	else up = rounding === "nearest-away" || below % 2n === 1n;
	return up ? below + 1n : below;
}

function floorLog2({ top, bottom }) {
	const guess = top.toString(2).length - bottom.toString(2).length;
	const scaled = timesPower(false, top, -guess, bottom);
	return scaled.top < scaled.bottom ? guess - 1 : guess;
}

function toInteger(type, value, rounding, rule) {
	if (value.isNan || value.bottom === 0n) return "not_finite";
	let result = signed({ negative: value.negative, top: roundMagnitude(value, rounding) });
	if (result < type.min || result > type.max) {
		if (!rule) return "out_of_range";
		if (rule === "clamp") result = result < type.min ? type.min : type.max;
	}
	const wrapped = (type.signed ? BigInt.asIntN : BigInt.asUintN)(type.width, result);
	return BigInt.asUintN(Math.max(8, type.width), wrapped);
}

function toFloat(type, value, rounding, rule) {
	if (value.isNan) return type.nan ?? "not_finite";
	const sign = value.negative ? signBit(type) : 0n;
	if (value.bottom === 0n) return type.infinity ? type.infinity | sign : "not_finite";
	const tooSmall = rule === "clamp" ? 0n : "out_of_range";
	if (type.onlyPowers && (value.negative || value.top === 0n)) return tooSmall;

	const lowest = type.onlyPowers ? -Infinity : 1 - type.bias;
	const exponent = Math.max(value.top === 0n ? -Infinity : floorLog2(value), lowest);
	const inUnits = timesPower(value.negative, value.top, type.mantissa - exponent, value.bottom);
	const size =
		(BigInt(exponent + type.bias - 1) << BigInt(type.mantissa)) + roundMagnitude(inUnits, rounding);
	if (size < 0n) return tooSmall;
	if (size > type.last)
		return rule === "clamp" ? (type.infinity ?? type.last) | sign : "out_of_range";
	return (size | sign) === type.nan ? 0n : size | sign;
}

export function bitsOf(name, value, rounding = "nearest-even", rule = undefined) {
	return (TYPES[name].isFloat ? toFloat : toInteger)(TYPES[name], value, rounding, rule);
}

const view = new DataView(new ArrayBuffer(8));

/** The exact value of a number, a bigint, or "NaN" and the like. */
export function exactly(scalar) {
	if (typeof scalar === "bigint") return whole(scalar);
	view.setFloat64(0, Number(scalar));
	return valueOfBits("float64", view.getBigUint64(0));
}

/** An element as the product's scalars show it. */
export function scalarOf(name, bits) {
	const value = valueOfBits(name, bits);
	if (name.endsWith("int64")) return signed(value);
	view.setBigUint64(0, bitsOf("float64", value));
	return view.getFloat64(0);
}

function matches(a, b) {
	if (a.isNan || b.isNan) return a.isNan === b.isNan;
	if (a.bottom === 0n && b.bottom === 0n) return a.negative === b.negative;
	return signed(a) * b.bottom === signed(b) * a.bottom;
}

const negate = (a) => ({ ...a, negative: !a.negative });
const multiply = (a, b) => ratio(a.negative !== b.negative, a.top * b.top, a.bottom * b.bottom);
const divide = (a, b) => multiply(a, ratio(b.negative, b.bottom, b.top));
function add(a, b) {
	if (a.bottom === 0n) return a;
	const sum = whole(signed(a) * b.bottom + signed(b) * a.bottom);
	const negative = sum.top === 0n ? a.negative && b.negative : sum.negative;
	return ratio(negative, sum.top, a.bottom * b.bottom);
}

function scaleOffset(name, { offset, scale }, direction) {
	const read = (given, fallback) =>
		given === undefined ? whole(fallback) : valueOfBits(name, bitsOf(name, exactly(given)));
	const [o, s] = [read(offset, 0n), read(scale, 1n)];
	const operations =
		direction === "encode"
			? [(x) => add(x, negate(o)), (x) => multiply(x, s)]
			: [(x) => divide(x, s), (x) => add(x, o)];
	const { isFloat, infinity } = TYPES[name];
	if (!isFloat) {
		return (bits) => {
			const result = operations[1](operations[0](valueOfBits(name, bits)));
			return result.top % result.bottom === 0n ? bitsOf(name, result) : "inexact";
		};
	}
	const rounded = (operation) => (bits) => {
		const x = valueOfBits(name, bits);
		return bitsOf(name, x.isNan ? x : operation(x), "nearest-even", infinity && "clamp");
	};
	return inSequence(operations.map(rounded));
}

function castValue(from, to, { rounding, out_of_range, scalar_map }, direction) {
	const pairs = (scalar_map?.[direction] ?? []).map(([key, result]) => [
		valueOfBits(from, bitsOf(from, exactly(key))),
		bitsOf(to, exactly(result)),
	]);
	return (bits) => {
		const value = valueOfBits(from, bits);
		const pair = pairs.find(([key]) => matches(key, value));
		return pair ? pair[1] : bitsOf(to, value, rounding, out_of_range);
	};
}

function inSequence(steps) {
	return (bits) => steps.reduce((x, step) => (typeof x === "string" ? x : step(x)), bits);
}

/** `{ from, to, convert }` for one direction of a list of `scale_offset` and `cast_value`. */
export function referenceChain(dataType, codecs, direction) {
	let current = dataType;
	const oriented = (pair) => (direction === "encode" ? pair : pair.reverse());
	const steps = codecs.map(({ name, configuration }) => {
		if (name === "scale_offset") return scaleOffset(current, configuration, direction);
		const [from, to] = oriented([current, configuration.data_type]);
		current = configuration.data_type;
		return castValue(from, to, configuration, direction);
	});
	const [from, to] = oriented([dataType, current]);
	return { from, to, convert: inSequence(oriented(steps)) };
}
