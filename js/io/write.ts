/** `write`: from the caller's values to stored chunks and shards. */

import { plainBytes } from "../base/arrays.ts";
import { isNumeric } from "../base/data-types.ts";
import { CodecError, naming, reading } from "../base/errors.ts";
import type { Chunk, NumericArray, Scalar } from "../base/types.ts";
import { isOwnCodec } from "../layout/lower.ts";
import type { Layout } from "../layout/types.ts";
import { accessTo } from "./access.ts";
import { chunkIn, folderOf, keyOf, type Store, type ZarrArray } from "./objects.ts";
import { covers, packChunk, packShard } from "./pack.ts";
import { asChunk, stridesByAxis } from "./result.ts";
import {
	countPieces,
	type Piece,
	piecesOf,
	type Range,
	type Selection,
	select,
} from "./selection.ts";
import { checkOptions, type TaskOptions, Tasks, unlessAborted } from "./tasks.ts";
import { inTurn, replace } from "./turns.ts";

function scalarArray(value: Scalar): NumericArray {
	if (typeof value === "number") return Float64Array.of(value);
	if (BigInt.asIntN(64, value) === value) return BigInt64Array.of(value);
	if (BigInt.asUintN(64, value) === value) return BigUint64Array.of(value);
	throw new CodecError("out_of_range", `${value} does not fit 64 bits; pass a number`, { value });
}

function refusalOf(array: ZarrArray, layout: Layout | undefined): CodecError {
	if (!isNumeric(array.dtype)) {
		return new CodecError(
			"unsupported_data_type",
			`write takes numbers, and this is ${array.dtype}`,
		);
	}
	const codec = layout?.foreign?.find((each) => !isOwnCodec(each))?.name;
	if (codec) {
		const message = `write cannot run the codec "${codec}"; zarr.set can, if it is registered`;
		return new CodecError("invalid_config", message, { codec });
	}
	return new CodecError(
		"invalid_config",
		"this array has a codec or a getChunk from elsewhere, or does not match the metadata in its " +
			"store; open it afresh without array extensions, or use zarr.set",
	);
}

/**
 * Writes a scalar, a typed array in C order, or a chunk, of any numeric type. Cells outside the
 * selection keep their stored codes, and each chunk or shard ends up wholly old or wholly new.
 */
export async function write(
	array: ZarrArray,
	selection: Selection | null,
	value: Scalar | NumericArray | Chunk<unknown>,
	options: TaskOptions = {},
): Promise<void> {
	reading("the options", "invalid_input", () => checkOptions(options));
	const { signal } = options;
	signal?.throwIfAborted();
	const { direct: layout, layout: known } = await accessTo(array, signal);
	if (!layout) throw refusalOf(array, known);
	const [store, folder] = [array.store as Store, folderOf(array)];
	if (!store.set) throw new CodecError("invalid_input", "the array's store has no set method");

	const { ranges, kept } = reading("the selection", "invalid_input", () =>
		select(array.shape, selection),
	);
	const shape = kept.map((axis) => (ranges[axis] as Range).count);
	const chunk =
		typeof value === "number" || typeof value === "bigint"
			? { data: scalarArray(value), shape, stride: [] }
			: reading("the value", "invalid_input", () => asChunk(value, shape, "the value"));
	const tasks = new Tasks(options, countPieces(ranges, layout.chunkShape));
	const strides = stridesByAxis(chunk, kept, ranges.length);
	const job = { layout, ranges, values: chunk.data, strides, tasks };
	const cellShape = layout.shard?.shape ?? layout.chunkShape;

	async function rewrite(key: string, piece: Piece): Promise<void> {
		tasks.check();
		const isCovered = covers(job, piece, cellShape);
		const got = isCovered ? undefined : await unlessAborted(store.get(key, { signal }), signal);
		const { bytes, written } = job.layout.shard
			? await packShard(job, piece, got && plainBytes(got))
			: { bytes: await packChunk(job, piece, chunkIn(got) ?? job.layout.fill), written: 1 };
		tasks.check();
		await replace({ store, key, signal }, bytes);
		tasks.finishChunks(written);
	}

	await tasks.eachToTheEnd(piecesOf(ranges, cellShape), (piece) => {
		const key = keyOf(folder, layout.keys, piece.coords);
		const rewriting = inTurn({ store, key, signal }, () => rewrite(key, piece));
		return naming(`${layout.shard ? "shard" : "chunk"} "${key}"`, rewriting);
	});
}
