/** Cuts a selection along a grid of chunks or shards. */

import type { Axis, Window } from "../base/window.ts";
import { type Progression, type Series, type Strand, strandOf, termOf } from "./selection.ts";

/** The part of a selection that lies in one cell of a grid. */
export interface Piece {
	coords: number[];
	/** Where the cell starts in the array. */
	corner: number[];
	/** Their indices count from the corner. */
	strands: Strand[];
}

/** The cells that a strand passes through, in order. */
interface Cuts {
	count: number;
	/** Sets the cell's coordinates on the strand's axes, and gives its part of the strand. */
	at(cut: number, coords: number[]): Strand;
}

function cutProgression(strand: Strand, cellShape: number[]): Cuts {
	const { count, axes, places } = strand;
	const [axis, { start, step }] = [axes[0] as number, strand.indices[0] as Progression];
	const size = cellShape[axis] as number;
	const cellOf = (at: number) => Math.floor((start + at * step) / size);
	const before = (cell: number) =>
		Math.max(0, Math.min(count, Math.ceil((cell * size - start) / step)));
	return {
		count: count && Math.min(count, cellOf(count - 1) - cellOf(0) + 1),
		at(cut, coords) {
			const cell = step > size ? cellOf(cut) : cellOf(0) + cut;
			const skipped = before(cell);
			coords[axis] = cell;
			return {
				count: before(cell + 1) - skipped,
				axes,
				indices: [{ start: start + skipped * step - cell * size, step }],
				places: { start: termOf(places, skipped), step: 1 },
			};
		},
	};
}

function cutLists({ count, axes, indices, places }: Strand, cellShape: number[]): Cuts {
	const lists = indices as Float64Array[];
	const sizes = axes.map((axis) => cellShape[axis] as number);
	const cells = lists.map((list, at) =>
		list.map((index) => Math.floor(index / (sizes[at] as number))),
	);
	function compare(a: number, b: number): number {
		for (const cell of cells)
			if (cell[a] !== cell[b]) return (cell[a] as number) - (cell[b] as number);
		return 0;
	}
	const order = new Float64Array(count).map((_, at) => at).sort((a, b) => compare(a, b) || a - b);
	const isFirst = (at: number) => at === 0 || compare(order[at - 1] as number, order[at] as number);
	const starts = order.map((_, at) => at).filter(isFirst);
	return {
		count: starts.length,
		at(cut, coords) {
			const members = order.subarray(starts[cut], starts[cut + 1]);
			for (const [at, axis] of axes.entries())
				coords[axis] = cells[at]?.[members[0] as number] as number;
			return {
				count: members.length,
				axes,
				indices: lists.map((list, at) =>
					members.map((member) => (list[member] as number) % (sizes[at] as number)),
				),
				places: members.map((member) => termOf(places, member)),
			};
		},
	};
}

function cutsOf(strands: Strand[], cellShape: number[]): Cuts[] {
	return strands.map((strand) =>
		("step" in (strand.indices[0] as Series) ? cutProgression : cutLists)(strand, cellShape),
	);
}

export function countPieces(strands: Strand[], cellShape: number[]): number {
	return cutsOf(strands, cellShape).reduce((total, { count }) => total * count, 1);
}

/**
 * The cells that hold a selected index. They are made one at a time, since there may be more than
 * fit in memory.
 *
 * @param origin Where the grid starts in the array.
 */
export function* piecesOf(
	strands: Strand[],
	cellShape: number[],
	origin?: number[],
): Generator<Piece> {
	const cuts = cutsOf(strands, cellShape);
	if (cuts.some(({ count }) => count === 0)) return;
	const [coords, positions] = [cellShape.map(() => 0), cuts.map(() => 0)];
	const parts = cuts.map((each) => each.at(0, coords));
	for (let at = 0; at >= 0; ) {
		const corner = coords.map(
			(coord, axis) => coord * (cellShape[axis] as number) + (origin?.[axis] ?? 0),
		);
		yield { coords: [...coords], corner, strands: [...parts] };
		for (at = cuts.length - 1; at >= 0; at--) {
			const each = cuts[at] as Cuts;
			const next = ((positions[at] as number) + 1) % each.count;
			positions[at] = next;
			if (each.count > 1) parts[at] = each.at(next, coords);
			if (next > 0) break;
		}
	}
}

/** Every cell of a block. */
export function wholeOf(shape: number[]): Strand[] {
	return shape.map((count, axis) => strandOf(axis, count, { start: 0, step: 1 }));
}

/** A window with an axis for each strand, where `terms` gives series of elements to add up. */
function windowBy(
	strands: Strand[],
	terms: (strand: Strand, at: number) => [Series, number][],
): Window {
	let offset = 0;
	const axes = strands.map((strand, at): Axis => {
		const { count } = strand;
		const weighted = terms(strand, at);
		const element = (place: number) =>
			weighted.reduce((sum, [series, stride]) => sum + stride * termOf(series, place), 0);
		const isListed = weighted.some(([series]) => !("step" in series));
		const offsets = isListed
			? new Float64Array(count).map((_, place) => element(place))
			: undefined;
		const first = element(0);
		const stride = count > 1 ? element(1) - first : 0;
		const isEven = offsets?.every((each, place) => each === first + place * stride) ?? true;
		if (offsets && !(isEven && stride >= 0)) return { count, stride: 0, offsets };
		offset += first;
		return { count, stride };
	});
	return { offset, axes };
}

/** A piece's cells in its chunk, which has these strides. */
export function chunkWindow({ strands }: Piece, strides: number[]): Window {
	return windowBy(strands, ({ axes, indices }) =>
		indices.map((series, at) => [series, strides[axes[at] as number] as number]),
	);
}

/** A piece's cells in the caller's array, which has a stride for each strand. */
export function callerWindow({ strands }: Piece, strides: number[]): Window {
	return windowBy(strands, ({ places }, at) => [[places, strides[at] as number]]);
}
