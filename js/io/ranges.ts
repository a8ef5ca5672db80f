/** The usual requests: for a chunk, for a shard's index, and for a span of a shard. */

import { plainBytes } from "../base/arrays.ts";
import { refuseInput } from "../base/errors.ts";
import type { Span } from "../base/types.ts";
import type { Shard } from "../metadata/types.ts";
import { damagedShard, indexLength, ShardIndex } from "../pipeline/shard.ts";
import { type Fetch, type IndexFlight, type Loading, SharedRequest } from "./flight.ts";
import { type ByteRange, objectIn, type Store, type StoredArray } from "./store.ts";
import type { Version } from "./traffic.ts";

export const fetchChunk: Fetch = async ({ loading: { array }, key, request }) => {
	const bytes = objectIn(await array.store.get(key, request.options), array.pipeline.layout);
	return () => bytes ?? "unwritten";
};

function getRange(store: Store, key: string, range: ByteRange, options: unknown) {
	if (!store.getRange) refuseInput("a sharded array needs a store with getRange");
	return store.getRange(key, range, options);
}

export async function fetchSpan(store: Store, key: string, span: Span, options: unknown) {
	const { offset, length } = span;
	const bytes = await getRange(store, key, { offset, length }, options);
	if (bytes?.length === length) return plainBytes(bytes);
	throw damagedShard(
		`its index names ${length} bytes at ${offset}, but ${bytes?.length ?? 0} came`,
	);
}

async function fetchIndex({ store, pipeline }: StoredArray, key: string, options: unknown) {
	const shard = pipeline.layout.shard as Shard;
	const length = indexLength(shard);
	const range = shard.isIndexAtStart ? { offset: 0, length } : { suffixLength: length };
	const bytes = await getRange(store, key, range, options);
	return bytes ? ShardIndex.decode(pipeline, plainBytes(bytes)) : undefined;
}

function requestIndex({ array, call, requestOptions }: Loading, key: string, version: Version) {
	const request = new SharedRequest(call, requestOptions);
	const index = fetchIndex(array, key, request.options).finally(() => {
		request.end();
		if (version.indexes.get(array.scope) === flight) version.indexes.delete(array.scope);
	});
	const flight: IndexFlight = { request, index };
	version.indexes.set(array.scope, flight);
	return flight;
}

interface FoundIndex {
	index: ShardIndex | undefined;
	keptSince?: number;
}

const indexId = ({ scope }: StoredArray) => `${scope} index`;

/** Returns a function that keeps a request's index, unless the cache has been cleared by then. */
export function keepIndex({ array, indexes }: Loading, version: Version, { since }: SharedRequest) {
	const generation = indexes?.generation;
	return (index: ShardIndex | undefined) => {
		if (generation !== indexes?.generation) return;
		const found = (): FoundIndex => ({ index, keptSince: since });
		indexes?.set(version, indexId(array), index?.entries.byteLength ?? 0, since, found);
	};
}

/** A shard's index: one that was kept, or one that is on its way, or a new one. */
export async function findIndex(
	loading: Loading,
	key: string,
	version: Version,
): Promise<FoundIndex> {
	const { array, call, indexes } = loading;
	const kept = indexes?.get(version, indexId(array));
	if (kept) return kept as FoundIndex;

	const underWay = version.indexes.get(array.scope);
	const flight = underWay?.request.isWanted ? underWay : requestIndex(loading, key, version);
	const keep = keepIndex(loading, version, flight.request);
	flight.request.join(call);
	const index = await flight.index;
	keep(index);
	return { index };
}
