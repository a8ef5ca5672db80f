/** `read` through an array's own `getChunk`, where we cannot go to its store ourselves. */

import {
	bytesOf,
	checkArray,
	elementCount,
	isChunk,
	stridesOf,
	typeOfArray,
} from "../base/arrays.ts";
import { CodecError, within } from "../base/errors.ts";
import type { Chunk, DataType } from "../base/types.ts";
import { carrierOf } from "./chains.ts";
import { folderOf } from "./objects.ts";
import type { Reading, ReadOptions } from "./read-types.ts";
import { allocateResult, asChunk, stridesByAxis } from "./result.ts";
import { type Piece, piecesOf, type Range } from "./selection.ts";
import { elementAt } from "./transfer.ts";
import { placeValues } from "./unpack.ts";
import { callerWindow, chunkWindow } from "./window.ts";

type Job = Pick<Reading, "array" | "ranges" | "tasks" | "signal">;

function eachChunk(job: Job, use: (piece: Piece, chunk: Chunk<unknown>) => void): Promise<void> {
	const { array, ranges, tasks, signal } = job;
	return tasks.each(piecesOf(ranges, array.chunks), async (piece) => {
		try {
			const chunk = await array.getChunk(piece.coords, { signal } as never).catch(asCodecError);
			tasks.check();
			use(piece, chunk);
		} catch (error) {
			throw within(`chunk [${piece.coords}] of "${folderOf(array)}"`, error);
		}
		tasks.finishChunks(1);
	});
}

/** zarrita's own failures become ours. A store's error stays as it is. */
function asCodecError(error: Error): never {
	if (error?.cause instanceof CodecError && !(error instanceof CodecError)) throw error.cause;
	if (!/^(CodecPipeline|UnknownCodec|InvalidMetadata)Error$/.test(error?.name)) throw error;
	const code = error.name === "CodecPipelineError" ? "invalid_input" : "invalid_config";
	throw new CodecError(code, error.message, { cause: error });
}

export function readThroughGetChunk(job: Reading): Promise<void> {
	const { array, target, resultType, stats } = job;
	const name = array.dtype as DataType;
	const carrier = typeOfArray(new (carrierOf(name))(0)) as "uint8";
	return eachChunk(job, (piece, chunk) => {
		checkArray(isChunk(chunk) && chunk.data, { name, carrier }, "the data from getChunk");
		const { data, stride } = asChunk(chunk, array.chunks, "the chunk");
		const from = { bytes: bytesOf(data, "the chunk"), window: chunkWindow(piece, stride) };
		placeValues(from, name, target(piece), resultType, stats);
	});
}

/** zarrita's containers of booleans and of text. Variable-length text is a plain array. */
type Items = unknown[] & {
	chars?: number;
	get?(index: number): unknown;
	set?(index: number, item: unknown): void;
};

/** Reads an array of anything but numbers, one item at a time. */
export async function readItems(job: Job, kept: number[], { out, dataType, stats }: ReadOptions) {
	const { array, ranges, signal } = job;
	if (out || dataType || stats) {
		const message = `out, dataType and stats need an array of numbers, and this is ${array.dtype}`;
		throw new CodecError("unsupported_data_type", message);
	}
	const shape = kept.map((axis) => (ranges[axis] as Range).count);
	const result = { data: undefined as Items | undefined, shape, stride: stridesOf(shape) };
	const strides = stridesByAxis(result, kept, ranges.length);
	const itemAt = (items: Items, index: number) => (items.get ? items.get(index) : items[index]);
	const alike = ({ constructor: Type, chars }: Items): Items =>
		allocateResult(
			() => Reflect.construct(Type, [...(chars ? [chars] : []), elementCount(shape)]),
			shape,
		);

	await eachChunk(job, (piece, { data, stride }) => {
		result.data ??= alike(data as Items);
		const [from, to] = [chunkWindow(piece, stride), callerWindow(piece, strides)];
		for (let place = elementCount(from.counts) - 1; place >= 0; place--) {
			const item = itemAt(data as Items, elementAt(from, place));
			if (result.data.set) result.data.set(elementAt(to, place), item);
			else result.data[elementAt(to, place)] = item;
		}
	});
	// Only a chunk shows which container the type has.
	const corner = array.shape.map(() => 0);
	result.data ??= alike((await array.getChunk(corner, { signal } as never)).data as Items);
	return kept.length === 0 ? itemAt(result.data, 0) : result;
}
