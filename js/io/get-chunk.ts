/** zarrita's `getChunk`, built on a layout. */

import { elementCount, nativeConstructor, stridesOf } from "../arrays.ts";
import { naming } from "../errors.ts";
import type { Blank, Layout } from "../layout/types.ts";
import type { Chunk } from "../types.ts";
import { type Pool, unpackInPool } from "../workers/pool.ts";
import { registeredFallbacks } from "../zarrita/registration.ts";
import { chunkIn, keyOf, type Store } from "./objects.ts";
import { fetchIndex, fetchSpan, type Index, innerGrid, type Sharded } from "./shard.ts";
import { type Signal, unlessAborted } from "./tasks.ts";
import { replacementCount, STALE, watchShard } from "./turns.ts";
import { freshCells, placeBlank, unpackDense } from "./unpack.ts";
import { denseWindow } from "./window.ts";

type RequestOptions = { signal?: Signal | undefined } | undefined;

interface Fetched {
	key: string;
	content: Uint8Array | Blank;
}

/** Keeps each shard's index, as zarrita does, but only until a shard is written. */
function shardFetcher(store: Store, folder: string, layout: Sharded) {
	const grid = innerGrid(layout);
	let [indexes, validAt] = [new Map<string, Promise<Index | undefined>>(), replacementCount()];

	function indexOf(key: string, options: RequestOptions): Promise<Index | undefined> {
		if (validAt !== replacementCount()) [indexes, validAt] = [new Map(), replacementCount()];
		const kept = indexes;
		// Other chunks wait for the same index, so one caller's abort must not end the request.
		const index =
			kept.get(key) ?? fetchIndex(store, key, layout, { ...options, signal: undefined });
		kept.set(key, index);
		index.catch(() => kept.get(key) === index && kept.delete(key));
		return index;
	}

	return (coords: number[], options: RequestOptions): Promise<Fetched> => {
		const outer = coords.map((coord, axis) => Math.floor(coord / (grid[axis] as number)));
		const inner = coords.map((coord, axis) => coord % (grid[axis] as number));
		const key = keyOf(folder, layout.keys, outer);
		async function fetchContent(): Promise<Fetched> {
			const guard = await watchShard(store, key);
			const index = await guard(indexOf(key, options));
			if (index === STALE) return fetchContent();
			const span = index?.(inner);
			if (!span) return { key, content: index ? layout.shard.omitted : layout.fill };
			const content = await guard(fetchSpan(store, key, span, options));
			return content === STALE ? fetchContent() : { key, content };
		}
		return naming(`shard "${key}"`, unlessAborted(fetchContent(), options?.signal));
	};
}

/** Returns a function that fetches a chunk's stored bytes, or finds what it holds without any. */
export function chunkFetcher(store: Store, folder: string, layout: Layout) {
	if (layout.shard) return shardFetcher(store, folder, layout as Sharded);
	return async (coords: number[], options: RequestOptions): Promise<Fetched> => {
		const key = keyOf(folder, layout.keys, coords);
		return { key, content: chunkIn(await store.get(key, options)) ?? layout.fill };
	};
}

/** A whole chunk's values, in an array of its own and in the order that they are stored. */
export async function wholeChunk(layout: Layout, content: Uint8Array | Blank, pool?: Pool) {
	const { dataType, chunkShape: shape, order } = layout;
	const unpacking = { layout, resultType: dataType, keepsCodes: false };
	const window = denseWindow(elementCount(shape));
	let bytes: Uint8Array;
	if ("given" in content) {
		const cells = freshCells(dataType, elementCount(shape));
		placeBlank(unpacking, content, cells);
		bytes = cells.bytes;
	} else {
		const [stored, fallbacks] = [{ bytes: content, window }, registeredFallbacks()];
		const pooled = pool && (await unpackInPool(pool, unpacking, stored, fallbacks));
		bytes = pooled ?? (await unpackDense(unpacking, stored, fallbacks));
	}
	const data = new (nativeConstructor(dataType))(bytes.buffer);
	return { data, shape: [...shape], stride: stridesOf(shape, order) } satisfies Chunk;
}

export function createGetChunk(store: Store, folder: string, layout: Layout, pool?: Pool) {
	const fetchChunk = chunkFetcher(store, folder, layout);
	return async (coords: number[], options?: RequestOptions): Promise<Chunk> => {
		const { key, content } = await fetchChunk(coords, options);
		return naming(`chunk "${key}"`, wholeChunk(layout, content, pool));
	};
}
