/** Metadata as Python writes it: integers of any length, and bare NaN and Infinity. */

import { parse, stringify } from "lossless-json";
import { isRecord } from "../core/snapshot.ts";
import { CodecError } from "../errors.ts";

export type JsonObject = Record<string, unknown>;

export interface Document {
	value: unknown;
	/** Whether `JSON.parse` would have refused the text. */
	hadBareWords: boolean;
}

/** Matches strings too, so as to pass over what they hold. */
const STRING_OR_BARE_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/gs;

/** @param mayBeRounded Whether the text has been through `JSON.parse` and back. */
export function parseDocument(key: string, bytes: Uint8Array, mayBeRounded: boolean): Document {
	let hadBareWords = false;
	const quote = (token: string) => {
		if (token.startsWith('"')) return token;
		hadBareWords = true;
		return `"${token}"`;
	};
	const parseNumber = (literal: string) => {
		const number = Number(literal);
		if (Number.isSafeInteger(number) || !/^-?\d{1,40}$/.test(literal)) return number;
		// Digits that JavaScript printed are not the writer's. As a number, they are known as inexact.
		const isLimit = Math.abs(number) === 2 ** 63 || number === 2 ** 64;
		return (mayBeRounded || isLimit) && String(number) === literal ? number : BigInt(literal);
	};
	try {
		const text = new TextDecoder().decode(bytes).replace(STRING_OR_BARE_WORD, quote);
		const value = parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
		return { value, hadBareWords };
	} catch (cause) {
		const reason = (cause as Error).message;
		throw new CodecError("invalid_config", `${key} is not valid JSON: ${reason}`, { cause });
	}
}

export function toText(value: unknown): string {
	// `JSON.stringify` would write the first as 0, and numbers too large for float64 as null.
	const special = {
		test: (number: unknown) => Object.is(number, -0) || number === 1 / 0 || number === -1 / 0,
		stringify: (number: unknown) => (number === 0 ? "-0.0" : `${Math.sign(Number(number))}e999`),
	};
	return stringify(value, null, undefined, [special]) ?? "";
}

/** Respells, at any depth, the scalars that `JSON.parse` would not give back: as strings. */
export function quoteScalars(value: unknown): unknown {
	if (Array.isArray(value)) return value.map(quoteScalars);
	if (isRecord(value)) {
		return Object.fromEntries(Object.entries(value).map(([key, x]) => [key, quoteScalars(x)]));
	}
	const isLost =
		typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
	return isLost ? String(value) : value;
}
