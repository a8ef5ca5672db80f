/** Corrects a v2 array's `.zarray` and `.zattrs`, in place. */

import { isRecord } from "../core/snapshot.ts";
import { CodecError } from "../errors.ts";
import { CF_FILTER, LEGACY, LEGACY_FILTER } from "../names.ts";
import { type CfOptions, cfAttributeNames, takeCfAttributes } from "./cf.ts";
import { correctFillValue } from "./fill-value.ts";
import { type JsonObject, quoteScalars } from "./json.ts";
import { isCorrected } from "./write-guard.ts";

export function isNumericV2(array: unknown): array is JsonObject & { dtype: string } {
	return (
		isRecord(array) && typeof array.dtype === "string" && /^[<>|][iuf][1248]$/.test(array.dtype)
	);
}

function isBigEndian(spelling: unknown): boolean {
	return typeof spelling === "string" && /^>.*[^1]$/.test(spelling);
}

/**
 * Renames legacy filters out of zarrita's sight, and returns the type that is stored.
 *
 * @param wasCorrected Then `dtype` has the stored byte order, which the filters need not share.
 */
function protectFilters(filters: unknown[], dtype: string, wasCorrected: boolean): unknown {
	let current: unknown = dtype;
	for (const [position, filter] of filters.entries()) {
		if (!isRecord(filter)) continue;
		const isLegacy = ["fixedscaleoffset", LEGACY, LEGACY_FILTER].includes(filter.id as string);
		if (!isLegacy && filter.id !== "delta") continue;
		if (!wasCorrected && isBigEndian(filter.dtype ?? current) !== isBigEndian(current)) {
			const message = `the filter's dtype ${filter.dtype} has another byte order than ${current}`;
			const codec = isLegacy ? LEGACY : "delta";
			throw new CodecError("invalid_config", `${message}; make them agree`, { codec });
		}
		current = filter.astype ?? current;
		if (isLegacy) filters[position] = quoteScalars({ ...filter, id: LEGACY_FILTER });
	}
	return current;
}

export function correctV2Array(array: unknown, attributes: unknown, cf: CfOptions | undefined) {
	if (!isNumericV2(array)) return;
	const filters: unknown[] = Array.isArray(array.filters) ? array.filters : [];
	const storedType = array.dtype;
	// zarrita takes the stored byte order from `dtype`.
	const isStoredBig = isBigEndian(protectFilters(filters, storedType, isCorrected(array)));
	const order = isStoredBig ? ">" : "<";
	if (isStoredBig !== isBigEndian(storedType)) array.dtype = order + storedType.slice(1);
	correctFillValue(array, storedType);

	const hasFilter = (id: string) => filters.some((filter) => isRecord(filter) && filter.id === id);
	if (!cf || !isRecord(attributes) || hasFilter(CF_FILTER)) return;
	if (!attributes._ARRAY_DIMENSIONS && cfAttributeNames(attributes, cf).length === 0) return;
	const { fill_value: fillValue, chunks } = array;
	const facts = {
		storedType,
		fillValue,
		...(fillValue != null && { _FillValue: fillValue }),
		// zarrita's transposition cannot recognise Fortran order when two strides are equal.
		copiesChunks: array.order === "F" && Array.isArray(chunks) && chunks.slice(0, -1).includes(1),
		isRoundedLater: hasFilter(LEGACY_FILTER),
	};
	const unpacking = takeCfAttributes(attributes, facts, cf);
	if (!unpacking) return;
	const { configuration, dataType } = unpacking;
	array.filters = [{ id: CF_FILTER, ...configuration }, ...filters];
	array.dtype = `${order}${dataType[0]}${Number(dataType.replace(/\D/g, "")) / 8}`;
	array.fill_value = unpacking.fillValue;
}
