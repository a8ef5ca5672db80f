/** What a type's spelling says about its bytes. An array that is not packed needs no wasm for it. */

import type { DataType, Scalar } from "./types.ts";

/** A type, and the order of its bytes. */
export interface Elements {
	dataType: DataType;
	isBig: boolean;
}

/** A scalar that survives JSON: a long integer, NaN, an infinity or -0 is text. */
export type Spelled = number | string;

const KINDS = { i: "int", u: "uint", f: "float" };

/** Whether zarrita and NumPy both know this type as a number. */
export function isNumeric(name: unknown): name is DataType {
	return typeof name === "string" && /^(u?int(8|16|32|64)|float(16|32|64))$/.test(name);
}

/** Reads a numeric type's Zarr name, or a NumPy spelling such as `>i2`. */
export function elementsOf(spelling: unknown): Elements | undefined {
	if (isNumeric(spelling)) return { dataType: spelling, isBig: false };
	const [, order, kind, size] = /^([<>|=]?)([iuf])([1248])$/.exec(String(spelling)) ?? [];
	const dataType = `${KINDS[kind as "i"]}${8 * Number(size)}`;
	if (typeof spelling !== "string" || !isNumeric(dataType)) return undefined;
	return { dataType, isBig: order === ">" && size !== "1" };
}

export function numpySpelling({ dataType, isBig }: Elements): string {
	return `${isBig ? ">" : "<"}${dataType[0]}${sizeOf(dataType)}`;
}

const WIDTHS = { "16": 2, "32": 4, "64": 8 };

/** Bytes per element. Each type that takes more than one ends in its bits. */
export function sizeOf(dataType: string): number {
	return WIDTHS[dataType.slice(-2) as "16"] ?? 1;
}

export function spell(value: Scalar): Spelled {
	if (Object.is(value, -0)) return "-0.0";
	return typeof value === "number" && Number.isFinite(value) ? value : String(value);
}

export function scalarOf(dataType: string, spelled: Spelled): Scalar {
	return dataType.endsWith("int64") ? BigInt(spelled) : Number(spelled);
}
