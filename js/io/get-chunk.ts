/** zarrita's `getChunk`, built on a layout. */

import { elementCount, nativeConstructor, stridesOf } from "../base/arrays.ts";
import { naming } from "../base/errors.ts";
import type { Chunk } from "../base/types.ts";
import type { Blank, Layout } from "../layout/types.ts";
import { type Pool, unpackInPool } from "../pool/pool.ts";
import { registeredFallbacks } from "../zarrita/registration.ts";
import { chunkIn, keyOf, type Store } from "./objects.ts";
import { fetchIndex, fetchSpan, type Index, innerGrid, type Sharded } from "./shard.ts";
import { type Signal, unlessAborted } from "./tasks.ts";
import { getWhole, STALE, undisturbed, writeCount } from "./turns.ts";
import { freshCells, placeBlank, unpack } from "./unpack.ts";
import { denseWindow } from "./window.ts";

type RequestOptions = { signal?: Signal | undefined } | undefined;

interface Fetched {
	key: string;
	content: Uint8Array | Blank;
}

/** Keeps each shard's index, as zarrita does, but only until something is written. */
function shardFetcher(store: Store, folder: string, layout: Sharded) {
	const grid = innerGrid(layout);
	let [indexes, validAt] = [new Map<string, Promise<Index | undefined>>(), writeCount()];

	function indexOf(key: string, options: RequestOptions): Promise<Index | undefined> {
		if (validAt !== writeCount()) [indexes, validAt] = [new Map(), writeCount()];
		const kept = indexes;
		// Other chunks wait for the same index, so one caller's abort must not end the request.
		const index =
			kept.get(key) ?? fetchIndex(store, key, layout, { ...options, signal: undefined });
		kept.set(key, index);
		index.catch(() => kept.get(key) === index && kept.delete(key));
		return index;
	}

	return async (coords: number[], options: RequestOptions): Promise<Fetched> => {
		const outer = coords.map((coord, axis) => Math.floor(coord / (grid[axis] as number)));
		const inner = coords.map((coord, axis) => coord % (grid[axis] as number));
		const key = keyOf(folder, layout.keys, outer);
		const signal = options?.signal;
		const fetching = undisturbed<Fetched["content"]>({ store, key, signal }, async (guard) => {
			const index = await guard(indexOf(key, options));
			if (index === STALE) return STALE;
			const span = index?.(inner);
			if (span) return guard(fetchSpan(store, key, span, options));
			return index ? layout.shard.omitted : layout.fill;
		});
		return { key, content: await naming(`shard "${key}"`, unlessAborted(fetching, signal)) };
	};
}

/** Returns a function that fetches a chunk's stored bytes, or finds what it holds without any. */
export function chunkFetcher(store: Store, folder: string, layout: Layout) {
	if (layout.shard) return shardFetcher(store, folder, layout as Sharded);
	return async (coords: number[], options: RequestOptions): Promise<Fetched> => {
		const key = keyOf(folder, layout.keys, coords);
		const bytes = await getWhole({ store, key, signal: options?.signal }, options);
		return { key, content: chunkIn(bytes) ?? layout.fill };
	};
}

/** A whole chunk's values, in an array of its own and in the order that they are stored. */
export async function wholeChunk(layout: Layout, content: Uint8Array | Blank, pool?: Pool) {
	const { dataType, chunkShape: shape, order } = layout;
	const unpacking = { layout, resultType: dataType, keepsCodes: false };
	const window = denseWindow(elementCount(shape));
	const fresh = () => freshCells(dataType, elementCount(shape));
	let bytes: Uint8Array;
	if ("given" in content) {
		const cells = fresh();
		placeBlank(unpacking, content, cells);
		bytes = cells.bytes;
	} else {
		const [stored, fallbacks] = [{ bytes: content, window }, registeredFallbacks()];
		const pooled = pool && (await unpackInPool(pool, unpacking, stored, fallbacks));
		bytes = pooled ?? (await unpack(unpacking, stored, fresh, fallbacks));
	}
	const data = new (nativeConstructor(dataType))(bytes.buffer);
	return { data, shape: [...shape], stride: stridesOf(shape, order) } satisfies Chunk;
}

export function createGetChunk(store: Store, folder: string, layout: Layout, pool?: Pool) {
	const fetchChunk = chunkFetcher(store, folder, layout);
	return async (
		coords: number[],
		options?: RequestOptions,
		more?: { useSharedArrayBuffer?: boolean },
	): Promise<Chunk> => {
		const { key, content } = await fetchChunk(coords, options);
		const chunk = await naming(`chunk "${key}"`, wholeChunk(layout, content, pool));
		// As in zarrita, only a chunk that is not stored is shared.
		if (!more?.useSharedArrayBuffer || !("given" in content)) return chunk;
		const data = new (nativeConstructor(layout.dataType))(
			new SharedArrayBuffer(chunk.data.byteLength),
		);
		data.set(chunk.data as never);
		return { ...chunk, data };
	};
}
