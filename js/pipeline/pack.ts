/** One chunk or shard, from the caller's values and what it held before to its new bytes. */

import {
	aligned,
	allocating,
	bytesOf,
	carrierOf,
	elementCount,
	stridesOf,
} from "../base/arrays.ts";
import { isVariable, sizeOf } from "../base/data-types.ts";
import { CodecError, refuseInput, within } from "../base/errors.ts";
import { allocate, reclaimed, recycle } from "../base/recycle.ts";
import type { DataType, NumericArray } from "../base/types.ts";
import { type Cells, copyCells, denseWindow, type Elements, repeated } from "../base/window.ts";
import type { Step } from "../codecs/codec.ts";
import { delta } from "../codecs/delta.ts";
import { chainIn } from "../codecs/elementwise.ts";
import type { Absence, Layout } from "../metadata/types.ts";
import { encodeCells } from "./encode.ts";
import { callerWindow, chunkWindow, type Piece, piecesOf, wholeOf } from "./pieces.ts";
import type { Pipeline } from "./pipeline.ts";
import { planChunks } from "./plan.ts";
import { assembleShard, type InnerChunk, indexLength, openShard } from "./shard.ts";

/** One call of `write`, once its arguments are checked. */
export interface Writing {
	pipeline: Pipeline;
	values: NumericArray | Elements;
	/** `"stored"` if they are codes already, as booleans and text always are. */
	valueType: DataType | "stored";
	/** Of `values`, along each of the array's axes. */
	strides: number[];
	/** Throws once the work is not wanted any more. */
	check(): void;
}

/** Whether a piece takes all the cells of its chunk or shard that can hold anything. */
export function covers(
	{ shape, mayHaveGrown }: Layout,
	{ corner, strands }: Piece,
	cellShape: number[],
) {
	return strands.every(({ count }, axis) => {
		const room = mayHaveGrown ? Infinity : (shape[axis] as number) - (corner[axis] as number);
		return count === Math.min(cellShape[axis] as number, room);
	});
}

/** The codes of a chunk before the piece is put in. */
async function codesBefore(job: Writing, piece: Piece, before: Uint8Array | Absence) {
	const { pipeline } = job;
	const { chunkShape, storedType } = pipeline.layout;
	const [count, size] = [elementCount(chunkShape), sizeOf(storedType)];
	if (typeof before !== "string" && !covers(pipeline.layout, piece, chunkShape)) {
		return pipeline.decode(before, undefined, (codes) => codes.slice());
	}
	const data: Elements = allocating(chunkShape, () =>
		isVariable(storedType) ? new Array(count) : new Uint8Array(allocate(count * size, false)),
	);
	if (elementCount(piece.strands.map((strand) => strand.count)) === count) return data;
	try {
		const window = denseWindow(count);
		const code = pipeline.blankCode(typeof before === "string" ? before : "unwritten");
		copyCells(repeated(code, window), { data, window }, size);
	} catch (error) {
		// Cells beyond the array's edge are never read, so they can do without the fill value.
		const unchanged = { ...pipeline.layout, mayHaveGrown: false };
		if (!covers(unchanged, piece, chunkShape))
			throw within("its other cells need a code for the fill value", error);
		data.fill(0);
	}
	return data;
}

/** The caller's values for a piece. */
export function valuesOf({ values, strides, check }: Writing, piece: Piece): Cells {
	check();
	if (values.length === 0) refuseInput("the value was transferred");
	const data = Array.isArray(values) ? values : bytesOf(values, "the value");
	return { data, window: callerWindow(piece, strides) };
}

export async function packChunk(job: Writing, piece: Piece, before: Uint8Array | Absence) {
	const { pipeline, valueType } = job;
	const { chunkShape, order, storedType } = pipeline.layout;
	const codes = (await codesBefore(job, piece, before)) as Uint8Array;
	const from = valuesOf(job, piece);
	const to = { data: codes, window: chunkWindow(piece, stridesOf(chunkShape, order)) };
	if (valueType === "stored") copyCells(from, to, sizeOf(storedType));
	else encodeCells(pipeline, valueType, piece, from, to);
	const stored = await pipeline.encode(codes);
	await checkMasksSurvive(pipeline, codes, stored);
	// Another's codec may still hold them.
	const isFree = stored.buffer !== codes.buffer && !pipeline.needsRegistry;
	if (isFree && !isVariable(storedType)) recycle(reclaimed(codes.buffer));
	return stored;
}

/** A step that rounds, such as a float delta, may move a code onto a mask or a mask off itself. */
async function checkMasksSurvive(pipeline: Pipeline, codes: Uint8Array, stored: Uint8Array) {
	const { steps, storedType } = pipeline.layout;
	const rounds = (step: Step) =>
		chainIn(step) || (step.codec === delta.name && /float/.test(JSON.stringify(step.settings)));
	if (!steps.some(rounds) || pipeline.chain().packing().missing.length === 0) return;
	const unpacked = (bytes: Elements) =>
		pipeline.chain("float64").array("decode", aligned(carrierOf(storedType), bytes as Uint8Array));
	const [meant, read] = [unpacked(codes), await pipeline.decode(stored, undefined, unpacked)];
	const at = meant.findIndex((value, index) => Number.isNaN(value) !== Number.isNaN(read[index]));
	if (at < 0) return;
	const message = `${meant[at]} would read back as ${read[at]}, because a filter rounds the chunk's codes`;
	throw new CodecError("out_of_range", `${message}; store the array without that filter`);
}

export interface ChunkToPack {
	piece: Piece;
	before: Uint8Array | Absence;
	bytes?: Uint8Array | undefined;
}

/** Sets the `bytes` of each chunk. */
export type Packer = (job: Writing, chunks: ChunkToPack[]) => Promise<void>;

export const packHere: Packer = async (job, chunks) => {
	for (const chunk of chunks) chunk.bytes = await packChunk(job, chunk.piece, chunk.before);
};

/**
 * The new bytes of a chunk or shard, and the number of chunks that were written. Inner chunks
 * that the piece does not touch keep their bytes.
 */
export async function packObject(
	job: Writing,
	whole: Piece,
	stored: Uint8Array | undefined,
	pack = packHere,
) {
	const { pipeline } = job;
	const { layout } = pipeline;
	const { shard } = layout;
	if (shard) indexLength(shard);
	const opened = shard && stored && (await openShard(pipeline, stored));
	const chunks: ChunkToPack[] = planChunks(layout, whole).map((piece) => ({
		piece,
		before: shard ? (opened?.chunkAt(piece.coords) ?? "omitted") : (stored ?? "unwritten"),
	}));
	await pack(job, chunks);
	const inner = chunks.map(({ piece, bytes }) => ({ coords: piece.coords, bytes }) as InnerChunk);
	const written = inner.length;
	if (!shard) return { bytes: (inner[0] as InnerChunk).bytes, written };
	const touched = new Set(inner.map(({ coords }) => `${coords}`));
	for (const { coords } of opened ? piecesOf(wholeOf(shard.shape), layout.chunkShape) : []) {
		const bytes = touched.has(`${coords}`) ? undefined : opened?.chunkAt(coords);
		if (bytes) inner.push({ coords, bytes });
	}
	return { bytes: await assembleShard(pipeline, inner), written };
}
