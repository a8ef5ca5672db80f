/** Opens and reads the arrays of a source. Chunks are decoded in workers. */

import { CodecError, createPool, read, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import type { Context } from "../hooks.ts";
import { within } from "./files.ts";
import type { Source } from "./source.ts";
import type { NumericType, Values } from "./values.ts";

export type AnyArray = zarr.Array<zarr.DataType>;
type Selection = zarr.Slice[] | null;

const pool = createPool(
	() => new Worker(new URL("decode-worker.js", location.href), { type: "module" }),
);

/** Undefined if there is no array at `path`. */
export async function openArray(
	{ store, version }: Source,
	path: string,
	signal: AbortSignal,
): Promise<AnyArray | undefined> {
	const unpacked = zarr.root(withScaleOffset(within(store, path), { cf: true }));
	const options = { kind: "array", signal } as const;
	try {
		// Trying both versions would report any error as "not found".
		return await (version === 2
			? zarr.open.v2(unpacked, options)
			: zarr.open.v3(unpacked, options));
	} catch (error) {
		if (zarr.isZarritaError(error, "NotFoundError")) return undefined;
		throw error;
	}
}

export const isNumeric = (array: AnyArray) => /^(u?int|float)\d/.test(array.dtype);

export async function readValues(array: AnyArray, selection: Selection, context: Partial<Context>) {
	// float16 would come as bits.
	const dataType = array.dtype.endsWith("float16") ? "float32" : undefined;
	const options = { ...context, pool, dataType, stats: true } as const;
	const { data, stats } = await read(array as zarr.Array<NumericType>, selection, options);
	return { values: data as Values, missing: stats.missing };
}

/** Undefined where the package reads the values but refuses the codes, as behind a foreign codec. */
export async function readCodes(array: AnyArray, selection: Selection, signal: AbortSignal) {
	const options = { signal, pool, dataType: "stored" } as const;
	try {
		return (await read(array as zarr.Array<NumericType>, selection, options)).data as Values;
	} catch (error) {
		if (error instanceof CodecError) return undefined;
		throw error;
	}
}
