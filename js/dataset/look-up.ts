/** From labels to indices along one axis. Where it is sorted, each is a search. */

import type { NumericArray, Scalar } from "../base/types.ts";
import { type Axis, directionOf, type Key } from "./axis.ts";
import { CodecError, refuseInput } from "./core.ts";
import { heldAs } from "./values.ts";

const CIRCLE = 360;

/** An axis in rising order. */
interface Sorted {
	indexOf(rank: number): number;
	keyAt(rank: number): Key;
	/** Whether keys a circle apart are the same place. */
	isCircular: boolean;
	/** The sign of a rank's key, less `key` this many circles further east. */
	compare(rank: number, key: Key, turns: number): number;
}

const orders = new WeakMap<Axis, Sorted | undefined>();

function sortedOf(axis: Axis): Sorted | undefined {
	if (!orders.has(axis)) orders.set(axis, sort(axis));
	return orders.get(axis);
}

function sort(axis: Axis): Sorted | undefined {
	const { length, dataType } = axis;
	let { direction } = axis;
	let keyAtIndex = (index: number) => axis.keyAt(index) as Key;
	if (direction === 0 && axis.isLongitude) {
		// Such as 170, 180, -170, which rises once it is taken round.
		const values = Float64Array.from(axis.values as NumericArray as Float64Array, Number);
		const unwound = values.map((value) => (value < (values[0] as number) ? value + CIRCLE : value));
		direction = Math.max(0, directionOf(unwound));
		keyAtIndex = (index) => unwound[index] as number;
	}
	if (direction === 0) return undefined;
	const indexOf = (rank: number) => (direction > 0 ? rank : length - 1 - rank);
	const keyAt = (rank: number) => keyAtIndex(indexOf(rank));
	const isCircular =
		axis.isLongitude && length > 0 && Number(keyAt(length - 1)) - Number(keyAt(0)) <= CIRCLE;
	function compare(rank: number, key: Key, turns: number): number {
		if (!isCircular) return keyAt(rank) < key ? -1 : Number(keyAt(rank) > key);
		const [own, stored] = [Number(keyAt(rank)), Number(axis.values[indexOf(rank)])];
		const shift = CIRCLE * turns - Math.round(own - stored);
		// The sum may round on either side, so it is tried on both.
		const isSame =
			heldAs(dataType, Number(key) + shift) === stored || heldAs(dataType, stored - shift) === key;
		return isSame ? 0 : Math.sign(own - Number(key) - CIRCLE * turns);
	}
	return { indexOf, keyAt, isCircular, compare };
}

function needSorted(axis: Axis, what: string): Sorted {
	const reason = `${axis.name} has repeats, missing labels or no order, so ${what} would be a guess`;
	return sortedOf(axis) ?? refuseInput(`${reason}; give exact labels, or { index }`);
}

/** The number of ranks whose comparison is below `limit`: 0 for less, and 1 for no greater. */
function countBelow(axis: Axis, sorted: Sorted, key: Key, turns: number, limit: 0 | 1): number {
	let [low, high] = [0, axis.length];
	while (low < high) {
		const middle = Math.floor((low + high) / 2);
		if (sorted.compare(middle, key, turns) < limit) low = middle + 1;
		else high = middle;
	}
	return low;
}

/** The circles that bring a longitude nearest to the middle of its axis. */
function turnsTo(axis: Axis, { isCircular, keyAt }: Sorted, key: Key): number {
	if (!isCircular || !Number.isFinite(Number(key))) return 0;
	const [first, last] = [Number(keyAt(0)), Number(keyAt(axis.length - 1))];
	return Number(key) >= first && Number(key) <= last
		? 0
		: Math.round(((first + last) / 2 - Number(key)) / CIRCLE);
}

const difference = (a: Key, b: Key): Scalar =>
	typeof a === "bigint" && typeof b === "bigint" ? a - b : Number(a) - Number(b);

/** Of two that are as near, the greater, as in xarray. */
function nearest(
	axis: Axis,
	sorted: Sorted,
	key: Key,
): { index: number; isExact: boolean; isBeyond: boolean } {
	const { keyAt, indexOf } = sorted;
	const [turns, last] = [turnsTo(axis, sorted, key), axis.length - 1];
	const above = countBelow(axis, sorted, key, turns, 0);
	const target = turns ? Number(key) + CIRCLE * turns : key;
	const isLowerNearer =
		above > last ||
		(above > 0 && difference(target, keyAt(above - 1)) < difference(keyAt(above), target));
	const rank = isLowerNearer ? above - 1 : above;
	const isExact = sorted.compare(rank, key, turns) === 0;
	const inner = keyAt(rank === 0 ? Math.min(1, last) : rank - 1);
	const step = Math.abs(Number(difference(keyAt(rank), inner)));
	const isClosed =
		sorted.isCircular && CIRCLE - Number(difference(keyAt(last), keyAt(0))) < 1.5 * step;
	const isFar = Math.abs(Number(difference(target, keyAt(rank)))) > step / 2;
	return {
		index: indexOf(rank),
		isExact,
		isBeyond: !isExact && !isClosed && isFar && (above === 0 || above > last),
	};
}

function notThere(axis: Axis, label: unknown, advice: string): never {
	const shown = label instanceof Date ? label.toISOString() : String(label);
	throw new CodecError(
		"out_of_range",
		`${axis.name} has no ${shown}; ${axis.length > 0 ? advice : "it is empty"}`,
	);
}

const extentOf = (axis: Axis) =>
	axis.length > 0 ? `it runs from ${axis.shownAt(0)} to ${axis.shownAt(axis.length - 1)}` : "";

/** For an axis with no order, the index of each key, or -1 for one that repeats. */
const tables = new WeakMap<Axis, Map<string, number>>();

function tableKey(axis: Axis, key: Key | null): string {
	if (!axis.isLongitude) return `${key}`;
	return `${heldAs(axis.dataType, Number(key) - CIRCLE * Math.floor(Number(key) / CIRCLE))}`;
}

function tableOf(axis: Axis): Map<string, number> {
	const known = tables.get(axis);
	if (known) return known;
	const table = new Map<string, number>();
	for (let index = 0; index < axis.length; index++) {
		const key = tableKey(axis, axis.keyAt(index));
		table.set(key, table.has(key) ? -1 : index);
	}
	tables.set(axis, table);
	return table;
}

export function indexOfLabel(axis: Axis, label: unknown): number {
	const [key] = axis.keysOf(label);
	const sorted = !Array.isArray(axis.values) && axis.length > 0 && sortedOf(axis);
	if (sorted) {
		const { index, isExact, isBeyond } = nearest(axis, sorted, key);
		if (isExact) return index;
		notThere(
			axis,
			label,
			isBeyond ? extentOf(axis) : `the nearest is ${axis.shownAt(index)}, use { near }`,
		);
	}
	const index = tableOf(axis).get(tableKey(axis, key));
	if (index === -1)
		refuseInput(`${axis.name} has ${String(label)} more than once; choose one by { index }`);
	if (index !== undefined) return index;
	const some = Array.from({ length: Math.min(axis.length, 8) }, (_, at) => axis.shownAt(at));
	notThere(axis, label, `it has ${some.join(", ")}${axis.length > some.length ? ", …" : ""}`);
}

export function indexNear(axis: Axis, label: unknown): number {
	if (Array.isArray(axis.values))
		refuseInput(`{ near } takes numbers or times, and ${axis.name} holds neither`);
	const [key] = axis.keysOf(label);
	const sorted = needSorted(axis, "{ near }");
	if (!Number.isFinite(Number(key))) notThere(axis, label, extentOf(axis));
	// Rounding to the axis' type could take a label past the middle between two.
	const found = axis.length > 0 && nearest(axis, sorted, key);
	if (found && (found.isExact || axis.time || key === label) && !found.isBeyond) return found.index;
	const unrounded = found && !axis.time && nearest(axis, sorted, label as Key);
	return unrounded && !unrounded.isBeyond
		? unrounded.index
		: notThere(axis, label, `${extentOf(axis)}, more than half a step away`);
}

/** Ranks from the first up to the second. */
type Run = [number, number];

function eastwards(axis: Axis, sorted: Sorted, from: number, to: number): Run[] {
	const isWhole = to - from >= CIRCLE;
	const [west, east] = [Number(sorted.keyAt(0)), Number(sorted.keyAt(axis.length - 1))];
	// A grid may have both ends of the circle.
	if (isWhole && from === west && to >= east) return [[0, axis.length]];
	const ahead = isWhole ? 0 : Math.ceil((from - to) / CIRCLE);
	const first = Math.ceil((east - from) / CIRCLE);
	return [first, first - 1, first - 2].map((turns) => [
		countBelow(axis, sorted, from, turns, 0),
		isWhole
			? countBelow(axis, sorted, from, turns + 1, 0)
			: countBelow(axis, sorted, to, turns + ahead, 1),
	]);
}

/** Both ends are included, and the indices are in the axis' own order. */
export function indicesBetween(
	axis: Axis,
	from: unknown,
	to: unknown,
): number[] | { start: number; stop: number } {
	let [lower, upper] = [from, to].map((label) => (label == null ? undefined : axis.keysOf(label)));
	const sorted = needSorted(axis, "a range");
	const { length } = axis;
	let runs: Run[];
	if (sorted.isCircular && lower && upper && Number.isFinite(Number(upper[0]) - Number(lower[0]))) {
		runs = eastwards(axis, sorted, Number(lower[0]), Number(upper[0]));
	} else {
		if (lower && upper && lower[0] > upper[1]) [lower, upper] = [upper, lower];
		function count(key: Key, limit: 0 | 1): number {
			// An upper end a whole circle from the first cell is not that cell again.
			const isRound = limit === 1 && length > 0 && Number(key) - CIRCLE === Number(sorted.keyAt(0));
			const turns = isRound ? 0 : turnsTo(axis, sorted, key);
			const isInside =
				turns !== 0 &&
				sorted.compare(0, key, turns) <= 0 &&
				sorted.compare(length - 1, key, turns) >= 0;
			return countBelow(axis, sorted, key, isInside ? turns : 0, limit);
		}
		runs = [[lower ? count(lower[0], 0) : 0, upper ? count(upper[1], 1) : length]];
	}
	const filled = runs.filter(([start, stop]) => stop > start);
	const falls = sorted.indexOf(0) > 0;
	if (filled.length > 1) {
		const indices = filled.flatMap(([start, stop]) =>
			Array.from({ length: stop - start }, (_, at) => sorted.indexOf(start + at)),
		);
		return falls ? indices.reverse() : indices;
	}
	const [start, stop] = filled[0] ?? [0, 0];
	return falls ? { start: length - stop, stop: length - start } : { start, stop };
}
