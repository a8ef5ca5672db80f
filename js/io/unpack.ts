/** One chunk, from its stored bytes to the selected cells of a result. */

import { elementCount } from "../base/arrays.ts";
import { scalarOf, sizeOf } from "../base/data-types.ts";
import { allocate } from "../base/recycle.ts";
import type { DataType } from "../base/types.ts";
import type { Fallbacks } from "../compressors/run.ts";
import type { Blank, Layout } from "../layout/types.ts";
import { checkLength, decodeStages } from "../stages/run.ts";
import { chainOf, codeOf, conversion, elementOf } from "./chains.ts";
import { type Cells, convertCells, copyCells, elementAt, type Stats } from "./transfer.ts";
import { denseWindow, overlapTest, type Window } from "./window.ts";

/** What to make of a layout's chunks. It is plain data, so a worker can be sent it. */
export interface Unpacking {
	layout: Layout;
	resultType: DataType;
	/** The codes as they are, not unpacked. */
	keepsCodes: boolean;
}

/** Takes values that are already unpacked to the result's type. */
export function placeValues(
	from: Cells,
	fromType: DataType,
	to: Cells,
	toType: DataType,
	stats?: Stats,
) {
	if (fromType === toType && !stats) return copyCells(from, to, sizeOf(toType));
	const chain = conversion(toType, fromType);
	convertCells(from, to, { chain, direction: "decode", stats, indexOf: Number });
}

/** The same element for each cell of a window. */
export function repeated(bytes: Uint8Array, { counts }: Window): Cells {
	return { bytes, window: { offset: 0, counts, strides: counts.map(() => 0) } };
}

export function placeBlank(unpacking: Unpacking, blank: Blank, to: Cells, stats?: Stats): void {
	const { layout, resultType, keepsCodes } = unpacking;
	const { dataType } = layout;
	const bytes = keepsCodes
		? codeOf(layout, blank)
		: elementOf(dataType, scalarOf(dataType, blank.value));
	placeValues(
		repeated(bytes, to.window),
		keepsCodes ? resultType : dataType,
		to,
		resultType,
		stats,
	);
}

/**
 * @param target Asked for once the chunk is decompressed. It throws if the result is not wanted
 * any more.
 * @returns The target's bytes.
 */
export function unpack(
	{ layout, resultType, keepsCodes }: Unpacking,
	{ bytes, window }: Cells,
	target: () => Cells,
	fallbacks: Fallbacks,
	stats?: Stats,
): Promise<Uint8Array> {
	const { elementCodecs, storedType, stages, chunkShape } = layout;
	const chain = elementCodecs.length > 0 && chainOf(layout, keepsCodes ? undefined : resultType);
	const size = sizeOf(storedType);
	const overlaps = overlapTest(window);
	return decodeStages(stages, bytes, {
		fallbacks,
		wanted: (start, end) => overlaps(Math.floor(start / size), Math.ceil(end / size)),
		use(codes) {
			checkLength(codes, elementCount(chunkShape), size);
			const [from, to] = [{ bytes: codes, window }, target()];
			if (!chain || keepsCodes) {
				placeValues(from, keepsCodes ? resultType : storedType, to, resultType, stats);
			} else {
				const indexOf = (place: number) => elementAt(window, place);
				convertCells(from, to, { chain, direction: "decode", stats, indexOf });
			}
			return to.bytes;
		},
	});
}

/** Room for `count` results, one after another. `recycle` takes it back. */
export function freshCells(resultType: DataType, count: number): Cells {
	const bytes = new Uint8Array(allocate(count * sizeOf(resultType), true));
	return { bytes, window: denseWindow(count) };
}
