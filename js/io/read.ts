/** `read`: from stored bytes straight into the caller's buffer. */

import { bytesOf } from "../base/arrays.ts";
import { isNumeric } from "../base/data-types.ts";
import { CodecError, reading } from "../base/errors.ts";
import type { Chunk, DataType, NumericArray } from "../base/types.ts";
import type { Layout } from "../layout/types.ts";
import { checkPool } from "../pool/pool.ts";
import { accessTo } from "./access.ts";
import { chainOf, firstValue } from "./chains.ts";
import type { ZarrArray } from "./objects.ts";
import { readItems, readThroughGetChunk } from "./read-chunks.ts";
import { readDirectly } from "./read-direct.ts";
import type { Read, ReadOptions } from "./read-types.ts";
import { resultChunk, stridesByAxis } from "./result.ts";
import { countPieces, type Piece, type Range, select } from "./selection.ts";
import { checkOptions, Tasks } from "./tasks.ts";
import { emptyStats } from "./transfer.ts";
import { callerWindow } from "./window.ts";

const DATA_TYPES = [undefined, "float64", "float32", "float16", "stored"];

function checkReadOptions(options: ReadOptions): ReadOptions {
	checkOptions(options, "out", "dataType", "stats", "pool");
	if (!DATA_TYPES.includes(options.dataType)) {
		throw new CodecError(
			"invalid_input",
			`dataType must be one of ${DATA_TYPES.slice(1).join(", ")}`,
		);
	}
	checkPool(options.pool, "invalid_input");
	return { ...options };
}

/** The type of the codes, which `_Unsigned` may reinterpret. */
function codeType(layout: Layout | undefined): DataType {
	if (layout)
		return layout.elementCodecs.length > 0 ? chainOf(layout).summary.codes.name : layout.dataType;
	throw new CodecError(
		"invalid_config",
		'dataType "stored" needs an array that this package reads itself, and this one has a codec ' +
			"or a getChunk from elsewhere, or no metadata in its store",
	);
}

async function readSelection(array: ZarrArray, selection: unknown, given: ReadOptions = {}) {
	const options = reading("the options", "invalid_input", () => checkReadOptions(given));
	const { out, dataType, signal } = options;
	signal?.throwIfAborted();
	const { direct, chunked, pool } = await accessTo(array, signal);
	const { ranges, kept } = reading("the selection", "invalid_input", () =>
		select(array.shape, selection),
	);
	const shape = kept.map((axis) => (ranges[axis] as Range).count);
	const tasks = new Tasks(options, countPieces(ranges, array.chunks));
	if (!isNumeric(array.dtype)) return readItems({ array, ranges, tasks, signal }, kept, options);

	const keepsCodes = dataType === "stored";
	const resultType = keepsCodes ? codeType(direct) : (dataType ?? array.dtype);
	const result: Chunk = reading("out", "invalid_input", () =>
		resultChunk(out, shape, resultType, dataType !== undefined),
	);
	const strides = stridesByAxis(result, kept, ranges.length);
	const stats = options.stats ? emptyStats() : undefined;
	const { length } = result.data;
	const target = (piece: Piece) => {
		tasks.check();
		if (result.data.length < length) {
			throw new CodecError("invalid_input", "out was transferred or resized while it was filled");
		}
		return { bytes: bytesOf(result.data, "out"), window: callerWindow(piece, strides) };
	};
	const job = { array: chunked, ranges, tasks, signal, resultType, stats, target };
	if (direct)
		await readDirectly(job, { layout: direct, resultType, keepsCodes }, options.pool ?? pool);
	else await readThroughGetChunk(job);

	if (kept.length === 0 && !out && !stats)
		return firstValue(resultType, result.data as NumericArray);
	return { ...result, ...(stats && { stats }) };
}

/** Reads a selection of a zarrita array, in C order. Only the selected codes are unpacked. */
export const read = readSelection as Read;
