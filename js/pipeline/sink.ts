/** Where decoded cells go. */

import { allocating, elementCount } from "../base/arrays.ts";
import { type ElementType, isVariable, sizeOf } from "../base/data-types.ts";
import { allocate } from "../base/recycle.ts";
import {
	type Cells,
	cellCount,
	copyCells,
	denseWindow,
	type Elements,
	type Window,
} from "../base/window.ts";
import type { Layout } from "../metadata/types.ts";
import type { Tally } from "../wasm/stats.ts";
import { convertCells } from "./convert.ts";
import { conversion } from "./elements.ts";

/** What to make of a chunk's codes. */
export interface ResultForm {
	dataType: ElementType;
	/** The codes as they are, not unpacked. */
	keepsCodes: boolean;
}

export interface Sink extends ResultForm {
	/** Takes in the results. */
	tally: Tally | undefined;
	/** Asked for once the chunk is decompressed. It throws if the result is not wanted any more. */
	cells(): Cells;
	/** Whether `cells` are in a `SharedArrayBuffer`. */
	isShared?: boolean;
	/** Called once `cells` hold the results. */
	filled?(): void;
	/** Takes a buffer with just the results, in place of a copy to `cells`. */
	adopt?(results: Uint8Array): void;
}

/** Takes values that need no unpacking to a sink. */
export function placeValues(from: Cells, fromType: ElementType, sink: Sink): void {
	const { dataType, tally } = sink;
	if (fromType === dataType && !tally) copyCells(from, sink.cells(), sizeOf(dataType));
	else {
		const chain = conversion(dataType, fromType);
		convertCells(from, sink.cells(), { chain, direction: "decode", tally, indexOf: Number });
	}
	sink.filled?.();
}

/** Room for `count` results, one after another. `recycle` takes it back. */
export function freshCells(dataType: ElementType, count: number): Cells {
	const data = allocating([count], () =>
		isVariable(dataType)
			? new Array(count)
			: new Uint8Array(allocate(count * sizeOf(dataType), true)),
	);
	return { data, window: denseWindow(count) };
}

/** Takes all of a chunk's values, in the order that they are stored, into a buffer of their own. */
export class WholeChunk implements Sink {
	readonly dataType: ElementType;
	readonly keepsCodes = false;
	readonly tally = undefined;
	readonly window: Window;
	values: Elements | undefined;

	constructor({ dataType, chunkShape }: Layout) {
		this.dataType = dataType;
		this.window = denseWindow(elementCount(chunkShape));
	}

	cells(): Cells {
		const cells = freshCells(this.dataType, cellCount(this.window));
		this.values = cells.data;
		return cells;
	}

	adopt(results: Uint8Array): void {
		this.values = results;
	}
}
