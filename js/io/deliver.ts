/** Decodes a chunk that has arrived, once, and hands it to all who wait for it. */

import { elementCount } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { recycle } from "../base/recycle.ts";
import { cellCount, copyCells, denseWindow, type Elements } from "../base/window.ts";
import { decodeInPool, type Pool } from "../pool/pool.ts";
import type { Absence, ChunkFlight, Loading, Need, Waiter } from "./flight.ts";
import type { Version } from "./traffic.ts";

export function place({ array: { pipeline } }: Loading, need: Need, codes: Elements | Absence) {
	const { fill, shard } = pipeline.layout;
	const blank = codes === "omitted" && shard ? shard.omitted : fill;
	pipeline.place(typeof codes === "string" ? blank : codes, need.window, need.sink);
}

/** About what it takes in memory. */
function sizeInCache(codes: Elements | Absence): number {
	if (!Array.isArray(codes)) return codes.length;
	return codes.reduce((sum: number, item) => sum + 32 + 2 * `${item}`.length, 0);
}

/** From here on, nobody joins it. */
export function closeFlight(version: Version, flight: ChunkFlight): void {
	if (version.chunks.get(flight.id) === flight) version.chunks.delete(flight.id);
}

function handOut(version: Version, flight: ChunkFlight, codes: Elements | Absence): void {
	closeFlight(version, flight);
	let copy: Elements | Absence | undefined;
	const toKeep = () =>
		(copy ??= Array.isArray(codes) ? structuredClone(codes) : (codes.slice(0) as Elements));
	for (const { loading, need, generation, resolve, reject } of flight.waiters) {
		try {
			if (loading.cache?.generation === generation) {
				loading.cache?.set(version, flight.id, sizeInCache(codes), flight.request.since, toKeep);
			}
			place(loading, need, codes);
			resolve();
		} catch (error) {
			reject(error);
		}
	}
}

/** A worker unpacks the window as well. False if the chunk is for this thread. */
async function unpackInPool(pool: Pool, { loading, need, resolve }: Waiter, stored: Uint8Array) {
	const { window, sink } = need;
	const data = await decodeInPool(pool, loading.array.pipeline, { data: stored, window }, sink);
	if (!data) return false;
	if (sink.adopt) sink.adopt(data);
	else {
		copyCells(
			{ data, window: denseWindow(cellCount(window)) },
			sink.cells(),
			sizeOf(sink.dataType),
		);
		recycle(data);
	}
	resolve();
	return true;
}

export async function deliver(version: Version, flight: ChunkFlight, stored: Uint8Array | Absence) {
	const use = (codes: Elements | Absence) => handOut(version, flight, codes);
	if (typeof stored === "string") return use(stored);
	const { waiters } = flight;
	const first = waiters[0] as Waiter;
	const { pipeline } = first.loading.array;
	// A worker would get a copy of all the bytes that were not fetched.
	const pool = flight.isPartial ? undefined : first.loading.pool;
	// Without a cache, only the cells of those who wait now are decoded.
	const isKept = waiters.some(({ loading }) => loading.cache);
	if (!isKept) closeFlight(version, flight);

	if (pool && !isKept && waiters.length === 1) {
		if (await unpackInPool(pool, first, stored)) return;
	} else if (pool) {
		const { chunkShape, storedType: dataType } = pipeline.layout;
		const whole = { data: stored, window: denseWindow(elementCount(chunkShape)) };
		const form = { dataType, keepsCodes: true, stats: undefined };
		const codes = await decodeInPool(pool, pipeline, whole, form);
		if (codes) {
			use(codes);
			return recycle(codes);
		}
	}
	await pipeline.decode(stored, isKept ? undefined : waiters.map(({ need }) => need.window), use);
}
