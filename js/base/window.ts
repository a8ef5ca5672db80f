/**
 * A window is a block of cells in an array. Rows 1 and 2 of a 4×10 chunk, at every other column,
 * are `{ offset: 10, axes: [{ count: 2, stride: 10 }, { count: 5, stride: 2 }] }`.
 */

import { aligned } from "./arrays.ts";

export interface Axis {
	count: number;
	/** The elements from one cell to the next. */
	stride: number;
	/** Where cells are not evenly spaced, the stride is 0, and this has the elements up to each. */
	offsets?: Float64Array | undefined;
}

export interface Window {
	/** The element where it starts. */
	offset: number;
	/** Slowest first. */
	axes: Axis[];
}

/** Little-endian bytes, or a list where elements have no one size. */
export type Elements = Uint8Array | unknown[];

export interface Cells<Data extends Elements = Elements> {
	data: Data;
	window: Window;
}

export function windowOf(shape: readonly number[], strides: readonly number[]): Window {
	return { offset: 0, axes: shape.map((count, axis) => ({ count, stride: strides[axis] ?? 0 })) };
}

export function denseWindow(count: number): Window {
	return { offset: 0, axes: [{ count, stride: 1 }] };
}

export function cellCount({ axes }: Window): number {
	return axes.reduce((total, { count }) => total * count, 1);
}

/** The same element for each cell of a window. */
export function repeated(data: Elements, window: Window): Cells {
	return { data, window: windowOf([cellCount(window)], [0]) };
}

/** The element that a window's cell number `place` is. */
export function elementAt({ offset, axes }: Window, place: number): number {
	let [element, rest] = [offset, place];
	for (let axis = axes.length - 1; axis >= 0; axis--) {
		const { count, stride, offsets } = axes[axis] as Axis;
		element += offsets?.[rest % count] ?? (rest % count) * stride;
		rest = Math.floor(rest / count);
	}
	return element;
}

/** For each block of a chunk of `length` bytes, whether a cell of these windows lies in it. */
export function touchedBlocks(windows: Window[], size: number, length: number, block: number) {
	const touched = new Uint8Array(Math.ceil(length / block));
	for (const window of windows) {
		const walk = new Walk(touched, window);
		const isDense = !walk.offsets && walk.stride * size <= block;
		for (let left = cellCount(window), run = 0; left > 0; left -= run) {
			run = isDense ? walk.left : 1;
			const [start, end] = [walk.at(0) * size, (walk.at(run - 1) + 1) * size];
			touched.fill(1, Math.floor(start / block), Math.ceil(end / block));
			walk.advance(run);
		}
	}
	return touched;
}

/** Unsigned integers of an element's size, which move its bits unchanged. */
export type Lanes = Uint8Array;

const LANE_TYPES = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array];

export function lanesOf(bytes: Uint8Array, size: number): Lanes {
	return aligned(LANE_TYPES[Math.log2(size)] as never, bytes) as Lanes;
}

/** A place in a window. It moves along rows, which are as long as memory allows, in C order. */
export class Walk {
	offset: number;
	readonly stride: number;
	readonly offsets: Float64Array | undefined;
	/** The cells left in this row. */
	left: number;
	readonly #row: Axis;
	/** The other axes, fastest first. */
	readonly #outer: (Axis & { index: number })[] = [];

	/** @param views By offset, views to reuse: making one takes as long as copying a kilobyte. */
	constructor(
		readonly lanes: Lanes,
		window: Window,
		readonly views?: Map<number, Lanes>,
	) {
		for (const { count, stride, offsets } of window.axes.toReversed()) {
			const faster = this.#outer.at(-1);
			const isEven = !offsets && !faster?.offsets;
			if (faster && isEven && stride === faster.count * faster.stride) faster.count *= count;
			else if (count !== 1) this.#outer.push({ count, stride, offsets, index: 0 });
		}
		this.#row = this.#outer.shift() ?? { count: 1, stride: 1 };
		this.offset = window.offset;
		for (const { offsets } of this.#outer) this.offset += offsets?.[0] ?? 0;
		this.stride = this.#row.stride;
		this.offsets = this.#row.offsets;
		this.left = this.#row.count;
	}

	/** The element of a cell further along this row. */
	at(ahead: number): number {
		const { offsets, left } = this;
		return (
			this.offset +
			(offsets ? (offsets[offsets.length - left + ahead] as number) : ahead * this.stride)
		);
	}

	/** The next cells of a row that has no gaps. */
	view(count: number): Lanes {
		const { lanes, offset, views } = this;
		const kept = views?.get(offset);
		if (kept?.length === count) return kept;
		const view = lanes.subarray(offset, offset + count);
		views?.set(offset, view);
		return view;
	}

	/** @param count No more than is left in the row. */
	advance(count: number): void {
		this.offset += count * this.stride;
		this.left -= count;
		if (this.left > 0) return;
		this.left = this.#row.count;
		this.offset -= this.left * this.stride;
		for (const axis of this.#outer) {
			const { index, count, stride, offsets } = axis;
			const next = index + 1 < count ? index + 1 : 0;
			this.offset += offsets
				? (offsets[next] as number) - (offsets[index] as number)
				: (next - index) * stride;
			axis.index = next;
			if (next > 0) return;
		}
	}
}

/** Below this, making a view for `set` takes longer than a loop. */
const SHORTEST_BULK_COPY = 24;

/** Copies the next `count` cells. */
export function move(from: Walk, to: Walk, count: number): void {
	const [source, target] = [from.lanes, to.lanes];
	const [sourceStride, targetStride] = [from.stride, to.stride];
	for (let left = count; left > 0; ) {
		const length = Math.min(from.left, to.left, left);
		let [read, write] = [from.offset, to.offset];
		if (from.offsets || to.offsets) {
			for (let done = 0; done < length; done++)
				target[to.at(done)] = source[from.at(done)] as number;
		} else if (targetStride === 1 && sourceStride === 0) {
			target.fill(source[read] as number, write, write + length);
		} else if (targetStride === 1 && sourceStride === 1 && length >= SHORTEST_BULK_COPY) {
			target.set(from.view(length), write);
		} else {
			for (let done = 0; done < length; done++, read += sourceStride, write += targetStride) {
				target[write] = source[read] as number;
			}
		}
		from.advance(length);
		to.advance(length);
		left -= length;
	}
}

/** @param size Bytes per element. */
export function copyCells(from: Cells, to: Cells, size: number): void {
	const count = cellCount(from.window);
	const [source, target] = [from.data, to.data];
	if (!Array.isArray(source) && !Array.isArray(target) && Math.log2(size) in LANE_TYPES) {
		const walk = new Walk(lanesOf(source, size), from.window);
		move(walk, new Walk(lanesOf(target, size), to.window), count);
		return;
	}
	// Text, which is a list or has a size that no lane has.
	const width = Array.isArray(source) ? 1 : size;
	for (let place = 0; place < count; place++) {
		const read = width * elementAt(from.window, place);
		const write = width * elementAt(to.window, place);
		for (let at = 0; at < width; at++) target[write + at] = source[read + at];
	}
}

/** The cells of a window, one after another. */
export function gathered<Data extends Elements>(from: Cells<Data>, size: number): Data {
	const count = cellCount(from.window);
	const data = Array.isArray(from.data) ? new Array(count) : new Uint8Array(count * size);
	copyCells(from, { data, window: denseWindow(count) }, size);
	return data as Data;
}
