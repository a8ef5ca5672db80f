/** `write`: from the caller's values to stored chunks and shards. */

import { bytesOf, elementCount, plainBytes, stridesOf, typeOfArray } from "../arrays.ts";
import { isNumeric, sizeOf } from "../data-types.ts";
import { CodecError, naming, reading, within } from "../errors.ts";
import type { Blank, Layout } from "../layout/types.ts";
import { checkLength, decodeStages, encodeStages } from "../stages/run.ts";
import type { Chunk, NumericArray, Scalar } from "../types.ts";
import { registeredFallbacks } from "../zarrita/registration.ts";
import { accessTo } from "./access.ts";
import { chainOf, codeOf } from "./chains.ts";
import { chunkIn, folderOf, keyOf, type Store, type ZarrArray } from "./objects.ts";
import { allocateResult, asChunk, stridesByAxis } from "./result.ts";
import {
	countPieces,
	innerPieces,
	type Piece,
	piecesOf,
	type Range,
	type Selection,
	select,
} from "./selection.ts";
import { assembleShard, type InnerChunk, innerGrid, openShard, type Sharded } from "./shard.ts";
import { checkOptions, type TaskOptions, Tasks, unlessAborted } from "./tasks.ts";
import { convertCells, copyCells, elementAt } from "./transfer.ts";
import { inTurn, replaceShard } from "./turns.ts";
import { repeated } from "./unpack.ts";
import { callerWindow, chunkWindow, denseWindow } from "./window.ts";

/** One call of `write`, once its arguments are checked. */
interface Writing {
	layout: Layout;
	ranges: Range[];
	values: NumericArray;
	/** Of `values`, along each of the array's axes. */
	strides: number[];
	tasks: Tasks;
}

/** Whether a piece takes all the cells of its chunk or shard that lie inside the array. */
function covers({ layout, ranges }: Writing, piece: Piece, cellShape: number[]): boolean {
	return piece.ranges.every(({ start, count }, axis) => {
		const whole = ranges[axis] as Range;
		const corner = whole.start + (piece.skipped[axis] as number) * whole.step - start;
		return count === Math.min(cellShape[axis] as number, (layout.shape[axis] as number) - corner);
	});
}

/** The codes of a chunk before the piece is put in. */
async function codesBefore(job: Writing, piece: Piece, content: Uint8Array | Blank) {
	const { layout } = job;
	const { chunkShape, storedType, stages } = layout;
	const [count, size] = [elementCount(chunkShape), sizeOf(storedType)];
	const isCovered = covers(job, piece, chunkShape);
	if (!("given" in content) && !isCovered) {
		const use = (codes: Uint8Array) => {
			checkLength(codes, count, size);
			return codes.slice();
		};
		return decodeStages(stages, content, { fallbacks: registeredFallbacks(), use });
	}
	const bytes = allocateResult(() => new Uint8Array(count * size), chunkShape);
	if (elementCount(piece.ranges.map((range) => range.count)) === count) return bytes;
	try {
		const window = denseWindow(count);
		const code = codeOf(layout, "given" in content ? content : layout.fill);
		copyCells(repeated(code, window), { bytes, window }, size);
	} catch (error) {
		// Cells beyond the array's edge are never read, so they can do without the fill value.
		if (!isCovered) throw within("its other cells need a code for the fill value", error);
	}
	return bytes;
}

async function packChunk(job: Writing, piece: Piece, content: Uint8Array | Blank) {
	const { layout, ranges, values, strides, tasks } = job;
	const { shape, chunkShape, order, stages } = layout;
	const chain = chainOf(layout, typeOfArray(values));
	const codes = await codesBefore(job, piece, content);
	tasks.check();
	if (values.length === 0) throw new CodecError("invalid_input", "the value was transferred");

	const from = { bytes: bytesOf(values, "the value"), window: callerWindow(piece, strides) };
	const to = { bytes: codes, window: chunkWindow(piece, stridesOf(chunkShape, order)) };
	const inArray = piece.ranges.map(({ step, count }, axis) => {
		const start = (ranges[axis] as Range).start + (piece.skipped[axis] as number) * step;
		return { start, step, count };
	});
	const inWhole = chunkWindow({ ...piece, ranges: inArray }, stridesOf(shape));
	const indexOf = (place: number) => elementAt(inWhole, place);
	try {
		convertCells(from, to, { chain, direction: "encodeChecked", indexOf });
	} catch (error) {
		const { index } = error as CodecError;
		if (index === undefined) throw error;
		const coords = stridesOf(shape).map(
			(step, axis) => Math.floor(index / step) % (shape[axis] as number),
		);
		throw within(`element [${coords.join(", ")}]`, error);
	}
	return encodeStages(stages, codes, registeredFallbacks());
}

/** Inner chunks that the piece does not touch keep their bytes. */
async function packShard(job: Writing, whole: Piece, stored: Uint8Array | undefined) {
	const layout = job.layout as Sharded;
	const before = stored && (await openShard(layout, stored));
	const chunks = new Map<string, InnerChunk>();
	for (const piece of innerPieces(whole, layout.chunkShape)) {
		const { coords } = piece;
		const content = before?.(coords) ?? layout.shard.omitted;
		chunks.set(String(coords), { coords, bytes: await packChunk(job, piece, content) });
	}
	const written = chunks.size;
	const all = innerGrid(layout).map((count) => ({ start: 0, step: 1, count }));
	for (const { coords } of before
		? piecesOf(
				all,
				all.map(() => 1),
			)
		: []) {
		const bytes = chunks.has(String(coords)) ? undefined : before?.(coords);
		if (bytes) chunks.set(String(coords), { coords, bytes });
	}
	return { bytes: await assembleShard(layout, [...chunks.values()]), written };
}

function scalarArray(value: Scalar): NumericArray {
	if (typeof value === "number") return Float64Array.of(value);
	if (BigInt.asIntN(64, value) === value) return BigInt64Array.of(value);
	if (BigInt.asUintN(64, value) === value) return BigUint64Array.of(value);
	throw new CodecError("out_of_range", `${value} does not fit 64 bits; pass a number`, { value });
}

function refusalOf(array: ZarrArray): CodecError {
	if (!isNumeric(array.dtype)) {
		return new CodecError(
			"unsupported_data_type",
			`write takes numbers, and this is ${array.dtype}`,
		);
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
	const { direct: layout } = await unlessAborted(accessTo(array), signal);
	if (!layout) throw refusalOf(array);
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
		// Without the signal, which could stop a store halfway through.
		await (job.layout.shard ? replaceShard(store, key, bytes) : store.set?.(key, bytes));
		tasks.finishChunks(written);
	}

	await tasks.eachToTheEnd(piecesOf(ranges, cellShape), (piece) => {
		const key = keyOf(folder, layout.keys, piece.coords);
		const rewriting = inTurn(store, key, signal, () => rewrite(key, piece));
		return naming(`${layout.shard ? "shard" : "chunk"} "${key}"`, rewriting);
	});
}
