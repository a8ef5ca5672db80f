/** Streams an array through wasm's fixed blocks. */

import { bytesOf } from "../arrays.ts";
import type { NumericArray } from "../types.ts";
import { blocks, call } from "./engine.ts";

interface Job {
	/** What is being done, for the message about a bad element. */
	verb: string;
	/** Works on the first `count` elements of the input block. */
	run(count: number): void;
	/** Where the output block goes, if the job fills it. */
	target?: Uint8Array;
}

export function stream(array: NumericArray, { verb, run, target }: Job): void {
	const source = bytesOf(array, "the input");
	const { length, BYTES_PER_ELEMENT: fromSize } = array;
	const toSize = target?.length ? target.length / length : 0;
	const perBlock = blocks().input.length / Math.max(fromSize, toSize);
	let start = 0;
	call(
		() => {
			// An empty array runs too, so that a read-only chain refuses it like any other.
			do {
				const count = Math.min(perBlock, length - start);
				blocks().input.set(source.subarray(start * fromSize, (start + count) * fromSize));
				run(count);
				target?.set(blocks().output.subarray(0, count * toSize), start * toSize);
				start += count;
			} while (start < length);
		},
		(index) => ({ verb, index: start + index, value: array[start + index] }),
	);
}
