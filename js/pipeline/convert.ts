/** Takes the cells of one window to another, through a chain, a block at a time. */

import { aligned, constructorOf } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import {
	type Cells,
	cellCount,
	denseWindow,
	elementAt,
	type Lanes,
	lanesOf,
	move,
	Walk,
} from "../base/window.ts";
import type { ChainDirection, ElementChain } from "../wasm/chain.ts";
import { blocks, call } from "../wasm/engine.ts";
import type { Tally } from "../wasm/stats.ts";

interface Conversion {
	chain: ElementChain;
	direction: ChainDirection;
	/** Takes in the results. */
	tally?: Tally | undefined;
	/** The index to report for a bad cell, from its place in the window. */
	indexOf(place: number): number;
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
	const { chain, direction, tally, indexOf } = conversion;
	const { decoded, encoded } = chain.summary;
	const [fromType, toType] = direction === "decode" ? [encoded, decoded] : [decoded, encoded];
	const [fromSize, toSize] = [sizeOf(fromType.name), sizeOf(toType.name)];
	const fromBytes = from.data as Uint8Array;
	const source = new Walk(lanesOf(fromBytes, fromSize), from.window);
	const target = new Walk(lanesOf(to.data as Uint8Array, toSize), to.window);
	const total = cellCount(from.window);
	const perBlock = blocks().input.length / Math.max(fromSize, toSize);
	let done = 0;
	call(
		() => {
			for (let count = 0; done < total; done += count) {
				count = Math.min(perBlock, total - done);
				move(source, blockWalk(blocks().input, fromSize, count), count);
				chain.runBlock(direction, count);
				tally?.addBlock(toType.name, count);
				move(blockWalk(blocks().output, toSize, count), target, count);
			}
		},
		(index) => ({
			verb: direction === "decode" ? direction : "encode",
			index: indexOf(done + index),
			value: aligned(constructorOf(fromType), fromBytes)[elementAt(from.window, done + index)],
		}),
	);
}
