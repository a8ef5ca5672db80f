/** One chunk or shard, from the caller's values and what it held before to its new bytes. */

import { aligned, bytesOf, elementCount, stridesOf, typeOfArray } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { CodecError, within } from "../base/errors.ts";
import type { NumericArray } from "../base/types.ts";
import type { Blank, Layout, Stage } from "../layout/types.ts";
import { checkLength, decodeStages, encodeStages } from "../stages/run.ts";
import { registeredFallbacks } from "../zarrita/registration.ts";
import { carrierOf, chainOf, codeOf } from "./chains.ts";
import { allocateResult } from "./result.ts";
import { cellsOf, innerPieces, type Piece, type Range } from "./selection.ts";
import { assembleShard, type InnerChunk, innerGrid, openShard, type Sharded } from "./shard.ts";
import type { Tasks } from "./tasks.ts";
import { convertCells, copyCells, elementAt } from "./transfer.ts";
import { repeated } from "./unpack.ts";
import { callerWindow, chunkWindow, denseWindow } from "./window.ts";

/** One call of `write`, once its arguments are checked. */
export interface Writing {
	layout: Layout;
	ranges: Range[];
	values: NumericArray;
	/** Of `values`, along each of the array's axes. */
	strides: number[];
	tasks: Tasks;
}

/** Whether a piece takes all the cells of its chunk or shard that lie inside the array. */
export function covers({ layout, ranges }: Writing, piece: Piece, cellShape: number[]): boolean {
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

export async function packChunk(job: Writing, piece: Piece, content: Uint8Array | Blank) {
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
	const stored = await encodeStages(stages, codes, registeredFallbacks());
	await checkMasksSurvive(layout, codes, stored);
	return stored;
}

/** A stage that rounds, such as a float delta, may move a code onto a mask or a mask off itself. */
async function checkMasksSurvive(
	layout: Layout,
	codes: Uint8Array,
	stored: Uint8Array,
): Promise<void> {
	const { stages, storedType } = layout;
	const rounds = (stage: Stage) =>
		stage.kind === "elements" ||
		(stage.kind === "delta" && /float/.test(stage.dataType + stage.storedType));
	if (!stages.some(rounds) || chainOf(layout).packing().missing.length === 0) return;
	const unpacked = (bytes: Uint8Array) =>
		chainOf(layout, "float64").array("decode", aligned(carrierOf(storedType), bytes));
	const [meant, read] = [
		unpacked(codes),
		await decodeStages(stages, stored, { fallbacks: registeredFallbacks(), use: unpacked }),
	];
	const at = meant.findIndex((value, index) => Number.isNaN(value) !== Number.isNaN(read[index]));
	if (at < 0) return;
	const message = `${meant[at]} would read back as ${read[at]}, because a filter rounds the chunk's codes`;
	throw new CodecError("out_of_range", `${message}; store the array without that filter`);
}

/** Inner chunks that the piece does not touch keep their bytes. */
export async function packShard(job: Writing, whole: Piece, stored: Uint8Array | undefined) {
	const layout = job.layout as Sharded;
	const before = stored && (await openShard(layout, stored));
	const chunks = new Map<string, InnerChunk>();
	for (const piece of innerPieces(whole, layout.chunkShape)) {
		const { coords } = piece;
		const content = before?.(coords) ?? layout.shard.omitted;
		chunks.set(String(coords), { coords, bytes: await packChunk(job, piece, content) });
	}
	const written = chunks.size;
	for (const coords of before ? cellsOf(innerGrid(layout)) : []) {
		const bytes = chunks.has(String(coords)) ? undefined : before?.(coords);
		if (bytes) chunks.set(String(coords), { coords, bytes });
	}
	return { bytes: await assembleShard(layout, [...chunks.values()]), written };
}
