/**
 * A selection as strands, one for each axis of its result. `[3, slice(0, 6, 2), [9, 0]]` has a
 * strand of one index, a strand of three, and a strand with a list. Paired lists are one strand.
 */

import { isList, isNumericArray } from "../base/arrays.ts";
import { reading, refuseInput } from "../base/errors.ts";
import type { NumericArray } from "../base/types.ts";

export interface Slice {
	start: number | null;
	stop: number | null;
	step: number | null;
}

/** As in `zarr.get`. Axes left out at the end are taken whole. */
export type Selection = readonly (null | number | Slice)[];

/** Indices may be negative, repeated and in any order. */
export type IndexList = readonly number[] | NumericArray;
export type ListSelection = readonly (null | number | Slice | IndexList)[];

export interface Progression {
	start: number;
	step: number;
}

export type Series = Progression | Float64Array;

export interface Strand {
	count: number;
	/** The array's axes that it moves along, and its indices on each. */
	axes: number[];
	indices: Series[];
	/** Where each lands, along its axis of the result. */
	places: Series;
}

export interface Selected {
	strands: Strand[];
	/** The strands that are axes of the result, and its shape. An index drops its own. */
	kept: number[];
	shape: number[];
}

export function termOf(series: Series, at: number): number {
	return "step" in series ? series.start + at * series.step : (series[at] as number);
}

export function strandOf(axis: number, count: number, indices: Series): Strand {
	return { count, axes: [axis], indices: [indices], places: { start: 0, step: 1 } };
}

function indexIn(given: number, length: number, axis: number): number {
	const index = Math.trunc(given) + (given <= -1 ? length : 0);
	if (index >= 0 && index < length) return index + 0;
	refuseInput(`the index ${given} is out of bounds for axis ${axis}, which has length ${length}`);
}

function listStrand(list: ArrayLike<unknown>, length: number, axis: number): Strand {
	const indices = new Float64Array(list.length);
	for (let at = 0; at < list.length; at++) {
		const index = typeof list[at] === "bigint" ? Number(list[at]) : list[at];
		if (!Number.isInteger(index)) {
			refuseInput(`the list for axis ${axis} must hold whole numbers, and has ${String(index)}`);
		}
		indices[at] = indexIn(index as number, length, axis);
	}
	return strandOf(axis, list.length, indices);
}

function sliceStrand(given: unknown, length: number, axis: number): Strand {
	const isSlice =
		given == null || (typeof given === "object" && ("stop" in given || "start" in given));
	const slice = (isSlice ? (given ?? {}) : {}) as Partial<Slice>;
	const [from, to, step] = [slice.start ?? 0, slice.stop ?? length, slice.step ?? 1];
	const isWhole = (bound: number) => Number.isInteger(bound) || Math.abs(bound) === Infinity;
	if (!isSlice || !isWhole(from) || !isWhole(to) || !(Number.isInteger(step) && step >= 1)) {
		refuseInput(
			`axis ${axis} takes an index, null, or a slice of whole numbers with a step of 1 or more; ` +
				"a read also takes a list of indices",
		);
	}
	const clamp = (bound: number) =>
		Math.min(Math.max(bound < 0 ? bound + length : bound, 0), length);
	const start = clamp(from);
	return strandOf(axis, Math.max(0, Math.ceil((clamp(to) - start) / step)), { start, step });
}

/** Whether lists are taken each on its own axis, or together: all, or those of the axes given. */
export type Pairing = "outer" | "paired" | number[];

/** The lists as one strand, which comes first. */
function paired(strands: Strand[], pairing: "paired" | number[]): Strand[] {
	const lists = strands.filter(({ indices }, axis) =>
		pairing === "paired" ? isNumericArray(indices[0]) : pairing.includes(axis),
	);
	const [first] = lists;
	if (!first || lists.some(({ count }) => count !== first.count)) {
		const found = first ? `lengths of ${lists.map(({ count }) => count).join(", ")}` : "none";
		refuseInput(`points are lists of indices that have one length; found ${found}`);
	}
	const axes = lists.flatMap((list) => list.axes);
	const indices = lists.flatMap((list) => list.indices);
	return [{ ...first, axes, indices }, ...strands.filter((strand) => !lists.includes(strand))];
}

/**
 * The result shares nothing with `selection`, which its caller may then reuse.
 *
 * @param lists Left out, they are refused.
 */
export function select(shape: number[], selection: unknown, lists?: Pairing): Selected {
	return reading("the selection", "invalid_input", () => resolve(shape, selection, lists));
}

function resolve(shape: number[], selection: unknown, lists: Pairing | undefined): Selected {
	const given = selection ?? [];
	if (!Array.isArray(given) || given.length > shape.length) {
		refuseInput(
			`the selection must be null, or a list for at most the array's ${shape.length} axes`,
		);
	}
	const byAxis = shape.map((length, axis) => {
		const each = given[axis];
		if (typeof each === "number") {
			return strandOf(axis, 1, { start: indexIn(each, length, axis), step: 1 });
		}
		return (lists && isList(each) ? listStrand : sliceStrand)(each, length, axis);
	});
	const strands = lists && lists !== "outer" ? paired(byAxis, lists) : byAxis;
	const kept = [...strands.keys()].filter(
		(at) => typeof given[strands[at]?.axes[0] as number] !== "number",
	);
	return { strands, kept, shape: kept.map((at) => (strands[at] as Strand).count) };
}
