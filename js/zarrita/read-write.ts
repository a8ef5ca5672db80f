/** `read` and `write`, for zarrita's arrays. */

import { unlessAborted } from "../base/abort.ts";
import { className, isChunk } from "../base/arrays.ts";
import { isNumeric } from "../base/data-types.ts";
import { CodecError, reading } from "../base/errors.ts";
import { type CallOptions, checkOptions } from "../io/call.ts";
import { checkReadOptions, readSelection } from "../io/read.ts";
import type { ChunkResult, ReadOptions, ReadResult } from "../io/read-types.ts";
import { trafficOf } from "../io/traffic.ts";
import { type WriteOptions, type WriteValue, writeSelection } from "../io/write.ts";
import type { ListSelection, Selection } from "../pipeline/selection.ts";
import { accessTo, checkZarrArray, readableOf } from "./access.ts";
import { folderOf, type ZarrArray } from "./internals.ts";

/** Reads a selection of a zarrita array, in C order. Only the selected codes are unpacked. */
export function read<
	D extends string,
	const Selected extends ListSelection | null = null,
	const Options extends ReadOptions = Record<never, never>,
>(
	array: ZarrArray<D>,
	selection?: Selected,
	// The second part gives a callback's parameters their types.
	options?: Options & Pick<ReadOptions, "onProgress">,
): Promise<ReadResult<D, Selected, Options>>;
export function read(
	array: ZarrArray,
	selection?: unknown,
	options?: ReadOptions,
): Promise<unknown> {
	return readLists("outer", array, selection, options);
}

/** As `read`, but the lists are paired. The points are the result's first axis. */
export function readPoints<
	D extends string,
	const Options extends ReadOptions = Record<never, never>,
>(
	array: ZarrArray<D>,
	selection: ListSelection,
	options?: Options & Pick<ReadOptions, "onProgress">,
): Promise<ChunkResult<D, Options>>;
export function readPoints(
	array: ZarrArray,
	selection: unknown,
	options?: ReadOptions,
): Promise<unknown> {
	return readLists("paired", array, selection, options);
}

async function readLists(
	lists: "outer" | "paired",
	array: ZarrArray,
	selection: unknown,
	given: ReadOptions = {},
) {
	const options = checkReadOptions(given);
	options.signal?.throwIfAborted();
	return readSelection(await readableOf(array, options.signal), selection, options, lists);
}

const AS_CODES =
	"this array has its stored codes, not the values of its scale_factor and add_offset";
const REOPEN = "to write those, open it again through withScaleOffset with { cf: true }";

async function writableOf(array: ZarrArray, value: WriteValue, { signal }: CallOptions) {
	const { direct, stored, isLeftPacked } = await accessTo(array, signal);
	if (!isNumeric(array.dtype)) {
		const message = `write takes numbers, and this is ${array.dtype}`;
		throw new CodecError("unsupported_data_type", message);
	}
	const isFloats = className(isChunk(value) ? value.data : value).startsWith("Float");
	if (isLeftPacked && isFloats && isScaled(array)) {
		throw new CodecError("invalid_input", `${AS_CODES}, as zarr.create leaves it; ${REOPEN}`);
	}
	if (direct) return direct;
	const codec = stored?.pipeline.missingCodecs[0]?.name;
	const message = codec
		? `write cannot run the codec "${codec}"; add it to zarr.registry, and call register(zarr.registry)`
		: "this array has a getChunk from elsewhere, or does not match the metadata in its store; " +
			"open it afresh without array extensions, or use zarr.set";
	throw new CodecError("invalid_config", message, { codec });
}

function isScaled({ attrs }: ZarrArray): boolean {
	return "scale_factor" in Object(attrs) || "add_offset" in Object(attrs);
}

/**
 * Writes a scalar, a typed array in C order, or a chunk, of any numeric type. Cells outside the
 * selection keep their stored codes, and each chunk or shard ends up wholly old or wholly new.
 */
export async function write(
	array: ZarrArray,
	selection: Selection | null,
	value: WriteValue,
	options: WriteOptions = {},
): Promise<void> {
	reading("the options", "invalid_input", () => checkOptions(options, "pool"));
	options.signal?.throwIfAborted();
	checkZarrArray(array);
	// Before anything is awaited, so that writes keep the order of their calls.
	const admission = trafficOf(array.store).queue(folderOf(array));
	try {
		const target = await writableOf(array, value, options);
		await unlessAborted(admission.ready, options.signal);
		await writeSelection(target, selection, value, options, admission);
	} catch (error) {
		// Rounding is the usual advice, and here it would store the values as codes.
		if (!(error instanceof CodecError && error.code === "inexact" && isScaled(array))) throw error;
		const message = error.message.replace(/; round it first.*/, `; ${AS_CODES}; ${REOPEN}`);
		throw new CodecError(error.code, message, error);
	} finally {
		admission.leave();
	}
}
