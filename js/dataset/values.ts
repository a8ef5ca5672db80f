/** What a caller may give as an array's values, as what `write` takes. */

import type { NumericArray, Scalar } from "../base/types.ts";
import { CodecError, isNumeric, refuseInput } from "./core.ts";
import { NOT_A_TIME, type TimeScale, timeScaleOf } from "./times.ts";
import { periodOfLabel } from "./timestamps.ts";
import type { Variable } from "./types.ts";

export const isNumber = (value: unknown): value is Scalar =>
	typeof value === "number" || typeof value === "bigint";

/** The value of this type that stands for the same label. */
export const heldAs = (dataType: string, value: Scalar): Scalar =>
	dataType === "float32" ? Math.fround(Number(value)) : value;

function floatTime(scale: TimeScale, dataType: string, label: unknown): number {
	if (label === null) return Number.NaN;
	const { start } = periodOfLabel(label, scale.calendar);
	const value = Number(heldAs(dataType, scale.valueAt(start)));
	// float32 is too coarse to keep most fractions, but must keep a time to the second.
	const miss = Math.abs(Number((scale.instantOf(value) as bigint) - start));
	if (miss < (dataType === "float32" ? 5e8 : 1000)) return value;
	throw new CodecError(
		"inexact",
		`${dataType} in ${scale.units} would store ${String(label)} as ${scale.spell(value)}`,
	);
}

function adviceFor(stray: unknown): string {
	if (stray == null) return "NaN marks one as missing";
	if (Array.isArray(stray)) return "give one flat list";
	return 'text needs dataType "string", and for times, attrs.units must be like "days since 2026-01-01"';
}

function numbersOf({ dataType, attrs, packing }: Variable, given: unknown[]): NumericArray {
	const isMissing = (each: unknown) => each === null || Number.isNaN(each);
	const isDuration = dataType === "int64" && `${attrs.dtype}`.startsWith("timedelta64");
	const list = isDuration ? given.map((each) => (isMissing(each) ? NOT_A_TIME : each)) : given;
	const stray = list.findIndex((each) => !isNumber(each));
	if (stray < 0) {
		if (!list.some((each) => typeof each === "bigint")) return Float64Array.from(list as number[]);
		const Type: BigInt64ArrayConstructor = list.some((each) => (each as Scalar) < 0)
			? BigInt64Array
			: (BigUint64Array as never);
		const wide = Type.from(list as Scalar[], (each) =>
			Number.isInteger(Number(each)) ? BigInt(each) : 0n,
		);
		const lost = list.findIndex(
			(each, at) =>
				(each as Scalar) < (wide[at] as bigint) || (each as Scalar) > (wide[at] as bigint),
		);
		return lost < 0
			? wide
			: refuseInput(`${list[lost]} is in a list with bigints, and is no integer of 64 bits`);
	}
	const scale = timeScaleOf(attrs);
	if (typeof scale !== "object")
		refuseInput(`${String(list[stray])} is no number; ${scale ?? adviceFor(list[stray])}`);
	const isMaskedInteger = packing?.storedType.includes("int") && !list.includes(null);
	if (dataType.includes("int") || isMaskedInteger)
		return BigInt64Array.from(list, (label) => scale.wholeValueOf(label));
	return Float64Array.from(list, (label) => floatTime(scale, dataType, label));
}

/** A plain list of numbers or times becomes a typed array, and one time a number. */
export function storable(variable: Variable, value: unknown): unknown {
	if (!isNumeric(variable.dataType)) return value;
	if (Array.isArray(value)) return numbersOf(variable, value);
	const isTime =
		typeof value === "string" || value instanceof Date || value === null || Number.isNaN(value);
	return isTime ? numbersOf(variable, [value])[0] : value;
}
