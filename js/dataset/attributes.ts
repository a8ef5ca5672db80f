/** Attributes, between JSON as Python writes it and JavaScript's values. */

import { isList, isRecord, literalOf, mapValues, refuseInput, tagged } from "./core.ts";

/** An integer that a number would round becomes a bigint. */
export function fromJson<Value>(value: Value): Value {
	if (Array.isArray(value)) return value.map(fromJson) as Value;
	if (isRecord(value)) return mapValues(value, fromJson) as Value;
	const literal = literalOf(value);
	if (literal === undefined) return value;
	const isLong = /^-?\d+$/.test(literal) && !Number.isSafeInteger(Number(literal));
	return (isLong ? BigInt(literal) : Number(literal)) as Value;
}

/** Python would take 1 for an integer, and unpack by it in integers. */
export function asFloat(value: unknown): unknown {
	const isWhole = typeof value === "bigint" || Number.isInteger(value);
	return isWhole && Math.abs(Number(value)) < 1e21 ? tagged(`${value}.0`) : value;
}

const MAX_DEPTH = 64;

/** What `toText` writes without loss. */
export function toJson(value: unknown, depth = 0): unknown {
	if (depth > MAX_DEPTH) refuseInput(`attrs are nested more than ${MAX_DEPTH} deep`);
	const inner = (each: unknown) => toJson(each, depth + 1);
	if (isList(value)) return Array.from(value, inner);
	if (isRecord(value)) return mapValues(value, inner);
	if (Object.is(value, -0)) return tagged("-0.0");
	const isLost =
		typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
	return isLost ? tagged(`${value}`) : value;
}
