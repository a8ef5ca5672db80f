import { Chain } from "../core/chain.ts";
import type { Scalar } from "../types.ts";
import { type JsonObject, quoteScalars } from "./json.ts";

/** The value that metadata spells, read as a fill value is. */
export function scalarOf(dataType: unknown, spelling: unknown): Scalar | undefined {
	return new Chain(dataType, [], spelling).summary.encodedFill;
}

/** Respells a numeric array's fill value where zarrita would read another value from it. */
export function correctFillValue(array: JsonObject, dataType: string): void {
	const fill = array.fill_value;
	const isFloat = dataType.includes("f");
	const isMisread =
		typeof fill === "string"
			? !(isFloat && /^(NaN|-?Infinity)$/.test(fill))
			: !isFloat && (typeof fill === "bigint" || Math.abs(Number(fill)) > Number.MAX_SAFE_INTEGER);
	if (isMisread) array.fill_value = quoteScalars(scalarOf(dataType, fill));
}
