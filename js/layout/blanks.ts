/** What the cells of a chunk that is not stored hold. */

import { type Spelled, scalarOf, spell } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import type { DataType, Scalar } from "../base/types.ts";
import { Chain, type CodecSpec } from "../wasm/chain.ts";
import type { Blank } from "./types.ts";

/** Python reads a float's fill value with `float`, which takes these in any letter case. */
const WORDS = /^(?:[+-]?(nan)|\+?(-?)inf(?:inity)?)$/i;

/** Reads `fill_value`. The usual spellings need no wasm. */
export function readFillValue(dataType: DataType, given: unknown): Spelled {
	const isFloat = dataType.startsWith("float");
	if (given == null || typeof given === "boolean") return Number(given ?? 0);
	if (typeof given === "number" && (isFloat || Number.isSafeInteger(given))) return spell(given);
	const word = isFloat && typeof given === "string" && WORDS.exec(given);
	if (word) return word[1] ? "NaN" : `${word[2]}Infinity`;
	return spell(new Chain(dataType, [], given).summary.encodedFill as Scalar);
}

/**
 * A shard leaves out the inner chunks that equal its own fill value. Where codecs stand before the
 * shard, that is the encoded fill value, which need not decode to the array's.
 *
 * @param outside The element codecs before the shard, from the fill value's position on.
 */
export function omittedBlank(
	fill: Blank,
	outside: CodecSpec[],
	decode: (code: Scalar) => Scalar,
): Blank {
	let { dataType, value } = fill.given;
	// One codec at a time, as Python does: after the legacy filter, the next encodes it as it is.
	for (const codec of outside) {
		const { encoded, encodedFill } = new Chain(dataType, [codec], value).summary;
		[dataType, value] = [encoded.name, spell(encodedFill as Scalar)];
	}
	const given = { position: fill.given.position + outside.length, dataType, value };
	try {
		const isWhole = !dataType.endsWith("int64") || /^-?\d+$/.test(String(value));
		return { value: spell(decode(isWhole ? scalarOf(dataType, value) : Number(value))), given };
	} catch (error) {
		if (!(error instanceof CodecError) || error.code === "wasm_unavailable") throw error;
		// The shard's type cannot hold its fill value, so no inner chunk can have equalled it.
		return fill;
	}
}
