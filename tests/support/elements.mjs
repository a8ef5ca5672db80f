// Typed arrays of any of the 26 types, from and to bit patterns, and checks against the reference.

import assert from "node:assert/strict";
import { createChain } from "zarr-scale-offset";
import { referenceChain, sizeOf, TYPES, valueOfBits } from "./reference.mjs";

const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };
const SIGNED = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
const FLOATS = { float32: Float32Array, float64: Float64Array };

export function arrayClass(name) {
	return FLOATS[name] ?? (TYPES[name].signed ? SIGNED : UNSIGNED)[sizeOf(name)];
}

export function fromPatterns(name, patterns) {
	const elements = sizeOf(name) === 8 ? patterns : patterns.map(Number);
	return new (arrayClass(name))(new UNSIGNED[sizeOf(name)](elements).buffer);
}

export function patternsOf(array) {
	const unsigned = new UNSIGNED[array.BYTES_PER_ELEMENT](
		array.buffer,
		array.byteOffset,
		array.length,
	);
	return Array.from(unsigned, (bits) => BigInt(bits));
}

/**
 * Converts the accepted patterns in one array and compares bits; the specs leave only a NaN's
 * payload open. Refused ones are tried singly: each that begins or ends a run of refusals, up to
 * a limit, since an error is slow.
 */
export function assertAgrees(dataType, codecs, direction, patterns) {
	const chain = createChain({ dataType, codecs });
	const { from, to, convert } = referenceChain(dataType, codecs, direction);
	const context = (bits) =>
		`${direction} ${from} 0x${bits.toString(16)} by ${JSON.stringify(chain)} on ${dataType}`;
	const expected = patterns.map(convert);
	const accepted = [...patterns.keys()].filter((i) => typeof expected[i] !== "string");
	const input = fromPatterns(
		from,
		accepted.map((i) => patterns[i]),
	);
	for (const [position, bits] of patternsOf(chain[direction](input)).entries()) {
		const i = accepted[position];
		if (
			bits !== expected[i] &&
			!(valueOfBits(to, bits).isNan && valueOfBits(to, expected[i]).isNan)
		) {
			assert.fail(
				`${context(patterns[i])}: 0x${bits.toString(16)}, not 0x${expected[i].toString(16)}`,
			);
		}
	}
	const edges = [...patterns.keys()].filter(
		(i) =>
			typeof expected[i] === "string" &&
			(expected[i] !== expected[i - 1] || expected[i] !== expected[i + 1]),
	);
	const step = process.env.EXHAUSTIVE ? 1 : Math.ceil(edges.length / 12);
	for (let edge = 0; edge < edges.length; edge += step) {
		const i = edges[edge];
		let code;
		try {
			chain[direction](fromPatterns(from, new Array(16).fill(patterns[i])));
		} catch (error) {
			code = error.code;
		}
		if (code !== expected[i]) assert.fail(`${context(patterns[i])}: ${code}, not ${expected[i]}`);
	}
}
