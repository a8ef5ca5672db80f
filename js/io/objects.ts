/** Stores and arrays as zarrita shows them, and the objects that hold an array's chunks. */

import { plainBytes } from "../base/arrays.ts";
import type { Chunk } from "../base/types.ts";
import type { Layout } from "../layout/types.ts";
import { PRIVATE_CODEC } from "../names.ts";

export type Bytes = Uint8Array | undefined;
export type ByteRange = { offset: number; length: number } | { suffixLength: number };

export interface Store {
	get(key: string, options?: unknown): Bytes | Promise<Bytes>;
	getRange?(key: string, range: ByteRange, options?: unknown): Bytes | Promise<Bytes>;
	set?(key: string, bytes: Uint8Array, options?: unknown): unknown;
	/** Only a consolidated store lists its contents. */
	contents?: unknown;
	arrayExtensions?: unknown[];
}

/** The part of a zarrita array that this package uses. */
export interface ZarrArray<D extends string = string> {
	readonly store: object;
	readonly path: string;
	readonly shape: number[];
	readonly chunks: number[];
	readonly dtype: D;
	readonly attrs: Record<string, unknown>;
	readonly fillValue: unknown;
	getChunk(coords: number[], options?: never): Promise<Chunk<unknown>>;
}

/** The `getChunk` of an extension, a subclass or a proxy. Undefined where it is zarrita's own. */
export function suppliedGetChunk(array: ZarrArray): unknown {
	const methods = [];
	for (let holder = array; holder; holder = Object.getPrototypeOf(holder)) {
		methods.push(Object.getOwnPropertyDescriptor(holder, "getChunk")?.value);
	}
	const [nearest, ...overridden] = methods.filter(Boolean);
	// zarrita's proxies hand out a bound copy. Any other function is a proxy's own.
	const { getChunk } = array;
	if (getChunk !== nearest && !getChunk.name.startsWith("bound ")) return getChunk;
	return methods[0] || overridden.length > 0 ? nearest : undefined;
}

/** An array's path, with a final slash. */
export function folderOf({ path }: { path: string }): string {
	return path.endsWith("/") ? path : `${path}/`;
}

export function keyOf(folder: string, { prefix, separator }: Layout["keys"], coords: number[]) {
	return folder + ((prefix ? [prefix, ...coords] : coords).join(separator) || "0");
}

/**
 * What `wrapFetch` answers for a missing chunk, where the reader would otherwise fill it with NaN.
 * It stands for "no chunk" wherever it turns up.
 */
export const NO_CHUNK = `no chunk: ${PRIVATE_CODEC}`;

/** A stored chunk's bytes, if there is one. */
export function chunkIn(bytes: Bytes): Bytes {
	const isNoChunk =
		bytes?.length === NO_CHUNK.length && new TextDecoder().decode(bytes) === NO_CHUNK;
	return !bytes || isNoChunk ? undefined : plainBytes(bytes);
}
