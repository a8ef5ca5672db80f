/** The requests for a shard's index, and for parts of an object. */

import { plainBytes } from "../base/arrays.ts";
import { refuseInput } from "../base/errors.ts";
import type { Shard } from "../metadata/types.ts";
import type { Span } from "../pipeline/plan.ts";
import { damagedShard, indexLength, ShardIndex } from "../pipeline/shard.ts";
import { type IndexFlight, type Loading, SharedRequest } from "./flight.ts";
import type { ByteRange, Store, StoredArray } from "./store.ts";
import type { Version } from "./traffic.ts";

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

/** A shard's index: one that was kept, or one that is on its way, or a new one. */
export async function findIndex(loading: Loading, key: string, version: Version) {
	const { array, call, indexes } = loading;
	const id = `${array.scope} index`;
	const kept = indexes?.get(version, id) as { index: ShardIndex | undefined } | undefined;
	if (kept) return { ...kept, wasKept: true };

	const underWay = version.indexes.get(array.scope);
	const flight = underWay?.request.isWanted ? underWay : requestIndex(loading, key, version);
	const generation = indexes?.generation;
	flight.request.join(call);
	const index = await flight.index;
	if (generation === indexes?.generation) {
		indexes?.set(version, id, index?.entries.byteLength ?? 0, flight.request.since, () => ({
			index,
		}));
	}
	return { index, wasKept: false };
}
