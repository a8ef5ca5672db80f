/** A dataset's variable, as `read`, `write` and the others see it. */

import type { Readable } from "./read.ts";
import type { StoredArray } from "./store.ts";
import type { WriteOptions } from "./write.ts";

/** Stands in for a zarrita array. */
export interface ArrayVariable<D extends string = string> {
	readonly dims: string[];
	readonly shape: number[];
	readonly dataType: D;
	readonly attrs: Record<string, unknown>;
}

export interface Handle {
	/** Throws if the array cannot be read. */
	open(): Readable & { from: StoredArray };
	write(selection: unknown, value: unknown, options: WriteOptions): Promise<void>;
}

export const HANDLE = Symbol("handle");

export function handleOf(array: unknown): Handle | undefined {
	return Object(array)[HANDLE];
}
