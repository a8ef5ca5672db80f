/** The types in which the page holds what it reads. */

import type { Scalar } from "zarr-scale-offset";
import type * as zarr from "zarrita";

export type NumericType = Exclude<zarr.NumberDataType | zarr.BigintDataType, "float16">;
export type Values = zarr.TypedArray<NumericType>;
export type Floats = Float32Array | Float64Array;

export const valueAt = (values: Values, index: number): Scalar => values[index] ?? Number.NaN;

/** Exact for 64-bit integers that are too large for a number but close to each other. */
export function difference(a: Scalar, b: Scalar): number {
	return typeof a === "bigint" && typeof b === "bigint" ? Number(a - b) : Number(a) - Number(b);
}

export function typeOf(values: Values): NumericType {
	return values[Symbol.toStringTag].replace(/Big|Array/g, "").toLowerCase() as NumericType;
}

export const product = (numbers: number[]) => numbers.reduce((a, b) => a * b, 1);

/** An attribute that should be text, or nothing. */
export const textOf = (attribute: unknown) => (typeof attribute === "string" ? attribute : "");
