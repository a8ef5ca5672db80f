/** How stored codes become values, in words. */

import type { Scalar } from "zarr-scale-offset";
import { spell } from "../format.ts";
import { type Values, valueAt } from "./values.ts";
import type { Variable } from "./variable.ts";

const CONVENTIONS = {
	codecs: "the scale_offset and cast_value codecs",
	legacy: "the legacy fixedscaleoffset filter",
	cf: "CF attributes",
};
const MOST_CODES = 4;

/** Narrow floats travel as their bits. */
export function spellCode(codes: Values, offset: number, storedType: string): string {
	const code = valueAt(codes, offset);
	const bits = Number(storedType.match(/^b?float(16|8|6|4)(_|$)/)?.[1]);
	return bits ? `0x${code.toString(16).padStart(bits === 16 ? 4 : 2, "0")}` : spell(code, codes);
}

function mask(codes: Scalar[]): string {
	if (codes.length === 0) return "No code is set aside for missing values.";
	const rest = codes.length > MOST_CODES ? ` and ${codes.length - MOST_CODES} more` : "";
	const listed = `${codes.slice(0, MOST_CODES).join(", ")}${rest}`;
	return codes.length === 1
		? `The code ${listed} means missing.`
		: `The codes ${listed} mean missing.`;
}

export function explain({ array }: Variable): string {
	const { packing } = array;
	if (!packing) return `Stored as ${array.dataType}, with no packing.`;
	const { convention, storedType, dataType, scale, offset, missing } = packing;
	const short = (number: Scalar) => Number(Number(number).toPrecision(10));
	const times = scale === 1 ? "" : ` × ${short(scale)}`;
	const plus = offset === 0 ? "" : ` ${offset < 0 ? "−" : "+"} ${Math.abs(short(offset))}`;
	const formula = times || plus ? `value ≈ code${times}${plus}` : "no scaling";
	return `Stored as ${storedType} and read as ${dataType}, by ${CONVENTIONS[convention]}: ${formula}. ${mask(missing)}`;
}
