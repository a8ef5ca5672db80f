/** From the text of the packing controls to what they ask for. */

import type { View } from "../view.ts";

export const INTEGER_TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32"];
/** zarr-python cannot cast to these. */
export const RARE_TYPES = ["uint4", "bfloat16", "float8_e4m3", "float8_e5m2", "float8_e3m4"];
export const COMPRESSORS = ["blosc-zstd", "blosc-lz4", "zstd", "gzip", "pcodec"] as const;
const ROUNDINGS = [
	"nearest-even",
	"nearest-away",
	"towards-zero",
	"towards-positive",
	"towards-negative",
];

/** The options of each list, with its default first. */
export function optionsFor({ convention }: Pick<View, "convention">) {
	const isCf = convention === "cf";
	return {
		convention: ["codecs", "cf"],
		type: isCf ? INTEGER_TYPES : [...INTEGER_TYPES, "float16", ...RARE_TYPES],
		prefer: ["precision", "size"],
		compressor: [...COMPRESSORS] as string[],
		rounding: isCf ? ROUNDINGS.slice(0, 1) : ROUNDINGS,
	};
}

export type List = keyof ReturnType<typeof optionsFor>;
export type Settings = Pick<View, List | "bound" | "min" | "max">;

/** Each list has one of its options, whatever the address bar says. */
export function settingsOf(view: View): Settings {
	const options = optionsFor(view);
	const chosen = (list: List) =>
		options[list].includes(view[list]) ? view[list] : (options[list][0] ?? "");
	return {
		convention: chosen("convention"),
		type: chosen("type"),
		prefer: chosen("prefer"),
		rounding: chosen("rounding"),
		compressor: chosen("compressor"),
		bound: view.bound.trim(),
		min: view.min.trim(),
		max: view.max.trim(),
	};
}

/** Where a refusal is shown: beside the control that can put it right, or else with the values. */
export type Control = "type" | "bound" | "rounding" | "compressor" | "range" | "values";

export class Refusal extends Error {
	constructor(
		readonly control: Control,
		message: string,
	) {
		super(message);
	}
}

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** A comma is a decimal mark, unless it could as well part thousands. Undefined if blank. */
export function readNumber(control: Control, text: string): number | undefined {
	if (text === "") return undefined;
	if (MAY_BE_THOUSANDS.test(text)) {
		const [whole, fraction] = [text.replace(",", ""), text.replace(",", ".")];
		throw new Refusal(control, `"${text}" could mean two numbers. Write ${whole} or ${fraction}.`);
	}
	const number = DECIMAL.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
	if (Number.isFinite(number)) return number;
	throw new Refusal(control, `"${text}" is not a number. Write one such as 4.5 or 1e-3.`);
}

/** Up to four digits, so that a stated limit is never below the true one. */
export function roundedUp(value: number): number {
	const options = {
		maximumSignificantDigits: 4,
		roundingMode: "ceil",
		useGrouping: false,
	} as const;
	return Number(value.toLocaleString("en", options));
}
