// Seeded properties over random chains, types and data.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { CastValue, createChain, ScaleOffset } from "zarr-scale-offset";
import { assertAgrees, fromPatterns, patternsOf } from "../support/elements.mjs";
import { cast, failure, scaleOffset, vector } from "../support/helpers.mjs";
import {
	bitsOf,
	exactly,
	ROUNDINGS,
	referenceChain,
	scalarOf,
	sizeOf,
	TYPES,
	valueOfBits,
} from "../support/reference.mjs";

const COMMON = ["float32", "float64", "int16", "uint8", "uint16", "int32"];
const dataType = fc.oneof(fc.constantFrom(...COMMON), fc.constantFrom(...Object.keys(TYPES)));

/** Bit patterns, most of them of modest values, which survive a chain. */
const element = (name) =>
	fc.oneof(
		{ weight: 1, arbitrary: fc.bigInt(0n, 256n ** BigInt(sizeOf(name)) - 1n) },
		{
			weight: 5,
			arbitrary: fc
				.oneof(
					fc.integer({ min: -6, max: 40 }),
					fc.integer({ min: -900, max: 900 }).map((n) => n / 7),
					fc.constant(Number.NaN),
				)
				.map((number) => bitsOf(name, exactly(number), undefined, "clamp"))
				.filter((bits) => typeof bits === "bigint"),
		},
	);
const scalar = (name) => element(name).map((bits) => scalarOf(name, bits));
const finite = (name) => scalar(name).filter((x) => Number.isFinite(Number(x)));
const pairs = (from, to) => fc.array(fc.tuple(scalar(from), scalar(to)), { maxLength: 3 });

function codecs(name, count) {
	if (count === 0) return fc.constant([]);
	const scaling = fc
		.record(
			{ offset: finite(name), scale: finite(name).filter((x) => Number(x) !== 0) },
			{ requiredKeys: [] },
		)
		.map(scaleOffset);
	const casting = dataType.chain((to) =>
		fc
			.record(
				{
					rounding: fc.constantFrom(...ROUNDINGS),
					out_of_range: fc.constantFrom("clamp", TYPES[to].isFloat ? "clamp" : "wrap"),
					scalar_map: fc.record({ encode: pairs(name, to), decode: pairs(to, name) }),
				},
				{ requiredKeys: [] },
			)
			.map((rest) => cast(to, rest)),
	);
	return fc
		.oneof(scaling, casting)
		.chain((first) =>
			codecs(first.configuration.data_type ?? name, count - 1).map((rest) => [first, ...rest]),
		);
}

const job = fc
	.tuple(dataType, fc.integer({ min: 1, max: 4 }), fc.constantFrom("encode", "decode"))
	.chain(([name, count, direction]) =>
		codecs(name, count).chain((list) => {
			const reference = referenceChain(name, list, direction);
			return fc
				.array(element(reference.from), { minLength: 40, maxLength: 90 })
				.map((patterns) => ({ name, list, direction, reference, patterns }));
		}),
	);

function holds(title, check) {
	const numRuns = process.env.EXHAUSTIVE ? 30_000 : 500;
	test(title, () => fc.assert(fc.property(job, check), { seed: 2016, numRuns }));
}

const accepted = ({ patterns, reference }) =>
	patterns.filter((bits) => typeof reference.convert(bits) !== "string");
const withOneNan = (name, array) =>
	patternsOf(array).map((bits) => (valueOfBits(name, bits).isNan ? "NaN" : bits));

holds("a fused chain equals the reference", ({ name, list, direction, patterns }) => {
	assertAgrees(name, list, direction, patterns);
});

holds("a fused chain equals its codecs run one by one", (given) => {
	const { name, list, direction, reference } = given;
	let meta = { dataType: name };
	const steps = list.map(({ name: codec, configuration }) => {
		const step = (codec === "cast_value" ? CastValue : ScaleOffset).fromConfig(configuration, meta);
		meta = step.getEncodedMeta(meta);
		return step;
	});
	if (direction === "decode") steps.reverse();
	const input = fromPatterns(reference.from, accepted(given));
	const unfused = steps.reduce((chunk, step) => step[direction](chunk), vector(input)).data;
	const fused = createChain({ dataType: name, codecs: list })[direction](input);
	assert.deepEqual(withOneNan(reference.to, unfused), withOneNan(reference.to, fused));
});

holds(
	"a scalar equals an element, also after saving the chain as JSON",
	({ name, list, direction, reference, patterns }) => {
		const saved = createChain({ dataType: name, codecs: list }).toJSON();
		const chain = createChain({ dataType: name, codecs: JSON.parse(JSON.stringify(saved)) });
		for (const bits of patterns.slice(0, 8)) {
			const expected = reference.convert(bits);
			const convert = () => chain[direction](scalarOf(reference.from, bits));
			if (typeof expected === "string") assert.throws(convert, failure(expected));
			else assert.equal(convert(), scalarOf(reference.to, expected));
		}
	},
);

holds(
	"the error names the first bad index and its value",
	({ name, list, direction, reference, patterns }) => {
		const index = patterns.findIndex((bits) => typeof reference.convert(bits) === "string");
		const input = fromPatterns(reference.from, patterns);
		const convert = () => createChain({ dataType: name, codecs: list })[direction](input);
		if (index < 0) assert.equal(convert().length, input.length);
		else
			assert.throws(
				convert,
				failure(reference.convert(patterns[index]), /./, { index, value: input[index] }),
			);
	},
);
