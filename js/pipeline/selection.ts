/** zarrita's selections, and how one falls on a grid of chunks. */

import { refuseInput } from "../base/errors.ts";

export interface Slice {
	start: number | null;
	stop: number | null;
	step: number | null;
}

/** As in `zarr.get`. Axes left out at the end are taken whole. */
export type Selection = readonly (null | number | Slice)[];

/** The indices that are selected along one axis. */
export interface Range {
	start: number;
	step: number;
	count: number;
}

/** The part of a selection that lies in one cell of a grid. */
export interface Piece {
	coords: number[];
	/** Relative to the cell's corner. */
	ranges: Range[];
	/** How many selected indices come before the piece, along each axis. */
	skipped: number[];
}

function rangeOf(given: unknown, length: number, axis: number): Range {
	if (typeof given === "number") {
		const start = Math.trunc(given) + (given <= -1 ? length : 0);
		if (start >= 0 && start < length) return { start: start + 0, step: 1, count: 1 };
		refuseInput(`the index ${given} is out of bounds for axis ${axis}, which has length ${length}`);
	}
	const isSlice =
		given == null || (typeof given === "object" && ("stop" in given || "start" in given));
	const slice = (isSlice ? (given ?? {}) : {}) as Partial<Slice>;
	const [from, to, step] = [slice.start ?? 0, slice.stop ?? length, slice.step ?? 1];
	const isWhole = (bound: number) => Number.isInteger(bound) || Math.abs(bound) === Infinity;
	if (!isSlice || !isWhole(from) || !isWhole(to) || !(Number.isInteger(step) && step >= 1)) {
		refuseInput(
			`axis ${axis} takes an index, null, or a slice of whole numbers with a step of 1 or more`,
		);
	}
	const clamp = (bound: number) =>
		Math.min(Math.max(bound < 0 ? bound + length : bound, 0), length);
	const start = clamp(from);
	return { start, step, count: Math.max(0, Math.ceil((clamp(to) - start) / step)) };
}

/** The range along every axis, and the axes that the result keeps: an index drops its own. */
export function select(shape: number[], selection: unknown): { ranges: Range[]; kept: number[] } {
	const list = selection ?? [];
	if (!Array.isArray(list) || list.length > shape.length) {
		refuseInput(
			`the selection must be null, or a list for at most the array's ${shape.length} axes`,
		);
	}
	return {
		ranges: shape.map((length, axis) => rangeOf(list[axis], length, axis)),
		kept: [...shape.keys()].filter((axis) => typeof list[axis] !== "number"),
	};
}

interface Cut {
	coord: number;
	range: Range;
	skipped: number;
}

/** The part of a range that starts after `skipped` of its indices, up to the end of that cell. */
function cutAt({ start, step, count }: Range, size: number, skipped: number): Cut {
	const first = start + skipped * step;
	const coord = Math.floor(first / size);
	const within = first - coord * size;
	const inCell = Math.min(count - skipped, Math.ceil((size - within) / step));
	return { coord, range: { start: within, step, count: inCell }, skipped };
}

/** The cells that hold a selected index, in C order. They are made one at a time. */
export function* piecesOf(ranges: Range[], cellShape: number[]): Generator<Piece> {
	if (ranges.some(({ count }) => count === 0)) return;
	const cut = (axis: number, skipped: number) =>
		cutAt(ranges[axis] as Range, cellShape[axis] as number, skipped);
	const cuts = ranges.map((_, axis) => cut(axis, 0));
	for (let axis = 0; axis >= 0; ) {
		yield {
			coords: cuts.map(({ coord }) => coord),
			ranges: cuts.map(({ range }) => range),
			skipped: cuts.map(({ skipped }) => skipped),
		};
		for (axis = cuts.length - 1; axis >= 0; axis--) {
			const { skipped, range } = cuts[axis] as Cut;
			const next = (skipped + range.count) % (ranges[axis] as Range).count;
			cuts[axis] = cut(axis, next);
			if (next > 0) break;
		}
	}
}

/** The coordinates of every cell of a grid. */
export function* cellsOf(grid: number[]): Generator<number[]> {
	const whole = grid.map((count) => ({ start: 0, step: 1, count }));
	for (const { coords } of piecesOf(
		whole,
		grid.map(() => 1),
	))
		yield coords;
}

export function countPieces(ranges: Range[], cellShape: number[]): number {
	return ranges.reduce((total, { start, step, count }, axis) => {
		const size = cellShape[axis] as number;
		const spanned = Math.floor((start + (count - 1) * step) / size) - Math.floor(start / size) + 1;
		return count === 0 ? 0 : total * Math.min(count, spanned);
	}, 1);
}

/** The inner chunks of a shard's piece. `coords` count within the shard. */
export function innerPieces(shard: Piece, chunkShape: number[]): Piece[] {
	return Array.from(piecesOf(shard.ranges, chunkShape), (piece) => ({
		...piece,
		skipped: piece.skipped.map((inner, axis) => inner + (shard.skipped[axis] as number)),
	}));
}
