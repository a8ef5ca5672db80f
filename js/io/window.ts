/** A window is a block of cells in a typed array. This walks through one, and copies between two. */

import { aligned } from "../base/arrays.ts";
import type { Piece } from "./selection.ts";

export interface Window {
	/** The element where it starts. */
	offset: number;
	/** For each axis, its cells and the elements from one to the next. */
	counts: number[];
	strides: number[];
}

export function dot(coords: number[], strides: number[]): number {
	return coords.reduce((sum, coord, axis) => sum + coord * (strides[axis] as number), 0);
}

export function denseWindow(count: number): Window {
	return { offset: 0, counts: [count], strides: [1] };
}

/** A piece's cells in its chunk. */
export function chunkWindow({ ranges }: Piece, strides: number[]): Window {
	return {
		offset: dot(
			ranges.map(({ start }) => start),
			strides,
		),
		counts: ranges.map(({ count }) => count),
		strides: ranges.map(({ step }, axis) => step * (strides[axis] as number)),
	};
}

/** A piece's cells in the caller's array, which holds the whole selection. */
export function callerWindow({ ranges, skipped }: Piece, strides: number[]): Window {
	return { offset: dot(skipped, strides), counts: ranges.map(({ count }) => count), strides };
}

interface Axis {
	count: number;
	stride: number;
}

function axesOf({ counts, strides }: Window): Axis[] {
	const axes = counts.map((count, axis) => ({ count, stride: strides[axis] as number }));
	return axes.filter(({ count }) => count !== 1);
}

/** Returns a test of whether a chunk's window has a cell in a span of elements. */
export function overlapTest(window: Window): (start: number, end: number) => boolean {
	const axes = axesOf(window).sort((a, b) => b.stride - a.stride);
	function firstFrom(start: number, base: number, depth: number): number {
		const axis = axes[depth];
		if (!axis) return base >= start ? base : Infinity;
		const { count, stride } = axis;
		const index = Math.max(0, Math.min(count - 1, Math.floor((start - base) / stride)));
		const next = index + 1 < count ? base + (index + 1) * stride : Infinity;
		return Math.min(next, firstFrom(start, base + index * stride, depth + 1));
	}
	return (start, end) => firstFrom(start, window.offset, 0) < end;
}

/** Unsigned integers of an element's size, which move its bits unchanged. */
export type Lanes = Uint8Array;

export function lanesOf(bytes: Uint8Array, size: number): Lanes {
	const Type = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array][Math.log2(size)];
	return aligned(Type as Uint8ArrayConstructor as never, bytes) as Lanes;
}

/** A place in a window. It moves along rows, which are as long as memory allows, in C order. */
export class Walk {
	offset: number;
	readonly stride: number;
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
		for (const { count, stride } of axesOf(window).reverse()) {
			const faster = this.#outer.at(-1);
			if (faster && stride === faster.count * faster.stride) faster.count *= count;
			else this.#outer.push({ count, stride, index: 0 });
		}
		this.#row = this.#outer.shift() ?? { count: 1, stride: 1 };
		this.offset = window.offset;
		this.stride = this.#row.stride;
		this.left = this.#row.count;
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
			this.offset += axis.stride;
			if (++axis.index < axis.count) return;
			this.offset -= axis.count * axis.stride;
			axis.index = 0;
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
		if (targetStride === 1 && sourceStride === 0) {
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
