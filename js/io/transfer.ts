/** Takes the cells of one window to another, through a chain, a block at a time. */

import { aligned, constructorOf, elementCount } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import type { Scalar } from "../base/types.ts";
import type { Chain } from "../wasm/chain.ts";
import { blocks, call } from "../wasm/engine.ts";
import { measureBlock } from "../wasm/stats.ts";
import { denseWindow, type Lanes, lanesOf, move, Walk, type Window } from "./window.ts";

export interface Cells {
	bytes: Uint8Array;
	window: Window;
}

export interface Stats<Extreme extends Scalar = Scalar> {
	/** The least and greatest finite value, or NaN if there is none. */
	min: Extreme | number;
	max: Extreme | number;
	/** The number of NaNs. */
	missing: number;
}

export const emptyStats = (): Stats => ({ min: Number.NaN, max: Number.NaN, missing: 0 });

export function addStats(total: Stats, { min, max, missing }: Stats): void {
	if (min < total.min || Number.isNaN(total.min)) total.min = min;
	if (max > total.max || Number.isNaN(total.max)) total.max = max;
	total.missing += missing;
}

export function copyCells(from: Cells, to: Cells, size: number): void {
	const walk = ({ bytes, window }: Cells) => new Walk(lanesOf(bytes, size), window);
	move(walk(from), walk(to), elementCount(from.window.counts));
}

interface Conversion {
	chain: Chain;
	direction: "decode" | "encode" | "encodeChecked";
	/** Takes in the results. */
	stats?: Stats | undefined;
	/** The index to report for a bad cell, from its place in the window. */
	indexOf(place: number): number;
}

/** The element of a window's array that its cell number `place` is. */
export function elementAt({ offset, counts, strides }: Window, place: number): number {
	let [element, rest] = [offset, place];
	for (let axis = counts.length - 1; axis >= 0; axis--) {
		const count = counts[axis] as number;
		element += (rest % count) * (strides[axis] as number);
		rest = Math.floor(rest / count);
	}
	return element;
}

/** For each block of wasm's and each size of element, its lanes and the views of its rows. */
const blockLanes = new WeakMap<Uint8Array, [Lanes, Map<number, Lanes>][]>();

function blockWalk(block: Uint8Array, size: number, count: number): Walk {
	const bySize = blockLanes.get(block) ?? [];
	blockLanes.set(block, bySize);
	bySize[size] ??= [lanesOf(block, size), new Map()];
	const [lanes, views] = bySize[size];
	return new Walk(lanes, denseWindow(count), views);
}

export function convertCells(from: Cells, to: Cells, conversion: Conversion): void {
	const { chain, direction, stats, indexOf } = conversion;
	const { decoded, encoded } = chain.summary;
	const [fromType, toType] = direction === "decode" ? [encoded, decoded] : [decoded, encoded];
	const [fromSize, toSize] = [sizeOf(fromType.name), sizeOf(toType.name)];
	const source = new Walk(lanesOf(from.bytes, fromSize), from.window);
	const target = new Walk(lanesOf(to.bytes, toSize), to.window);
	const total = elementCount(from.window.counts);
	const perBlock = blocks().input.length / Math.max(fromSize, toSize);
	let done = 0;
	call(
		() => {
			for (let count = 0; done < total; done += count) {
				count = Math.min(perBlock, total - done);
				move(source, blockWalk(blocks().input, fromSize, count), count);
				chain.runBlock(direction, count);
				if (stats) addStats(stats, measureBlock(toType.name, count));
				move(blockWalk(blocks().output, toSize, count), target, count);
			}
		},
		(index) => ({
			verb: direction === "decode" ? direction : "encode",
			index: indexOf(done + index),
			value: aligned(constructorOf(fromType), from.bytes)[elementAt(from.window, done + index)],
		}),
	);
}
