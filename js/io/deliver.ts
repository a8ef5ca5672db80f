/** Decodes the chunks that have arrived, each once, and hands them to all who wait for them. */

import { elementCount } from "../base/arrays.ts";
import { recycle } from "../base/recycle.ts";
import { denseWindow, type Elements } from "../base/window.ts";
import type { Content } from "../pipeline/pipeline.ts";
import type { Sink } from "../pipeline/sink.ts";
import type { Asking, ChunkFlight, LookUp, Waiter } from "./flight.ts";
import type { Version } from "./traffic.ts";

/** About what it takes in memory. */
function sizeInCache(codes: Content): number {
	if (!Array.isArray(codes)) return codes.length;
	return codes.reduce((sum: number, item) => sum + 32 + 2 * `${item}`.length, 0);
}

/** From here on, nobody joins it. */
export function closeFlight(version: Version, flight: ChunkFlight): void {
	if (version.chunks.get(flight.id) === flight) version.chunks.delete(flight.id);
}

function handOut(version: Version, flight: ChunkFlight, codes: Content): void {
	closeFlight(version, flight);
	// A chunk is no fresher than the index that led to it.
	const since = flight.keptSince ?? flight.request.since;
	let copy: Content | undefined;
	const toKeep = () =>
		(copy ??= Array.isArray(codes) ? structuredClone(codes) : (codes.slice(0) as Elements));
	for (const { loading, need, generation, resolve, reject } of flight.waiters) {
		try {
			if (loading.cache?.generation === generation) {
				loading.cache?.set(version, flight.id, sizeInCache(codes), since, toKeep);
			}
			loading.array.pipeline.place(codes, need.window, need.sink);
			resolve();
		} catch (error) {
			reject(error);
		}
	}
}

export function failFlight(version: Version, flight: ChunkFlight, error: unknown): void {
	closeFlight(version, flight);
	for (const { reject } of flight.waiters) reject(error);
}

/** Without a cache, only the cells of those who wait now are decoded, so nobody joins later. */
function windowsOf(version: Version, flight: ChunkFlight) {
	if (flight.waiters.some(({ loading }) => loading.cache)) return undefined;
	closeFlight(version, flight);
	return flight.waiters.map(({ need }) => need.window);
}

/** For one waiter a worker unpacks the window as well. Otherwise it gives all the codes. */
function jobFor(version: Version, flight: ChunkFlight, stored: Uint8Array) {
	const { loading, need, resolve } = flight.waiters[0] as Waiter;
	const reject = (error: unknown) => failFlight(version, flight, error);
	const job = { ...need, flight, stored, caller: loading.call, resolve, reject };
	if (windowsOf(version, flight)?.length === 1) return job;
	const { chunkShape, storedType: dataType } = loading.array.pipeline.layout;
	function adopt(codes: Uint8Array) {
		handOut(version, flight, codes);
		recycle(codes);
	}
	const sink = { dataType, keepsCodes: true, adopt } as Sink;
	return { ...job, window: denseWindow(elementCount(chunkShape)), sink };
}

export async function deliver({ loading, version, request, flights }: Asking, lookUp: LookUp) {
	const {
		pool,
		array: { pipeline },
	} = loading;
	let left = flights.flatMap((flight) => {
		try {
			const stored = lookUp(flight.need);
			if (typeof stored !== "string") return { flight, stored };
			handOut(version, flight, stored);
		} catch (error) {
			failFlight(version, flight, error);
		}
		return [];
	});
	// A worker might get a copy of all the bytes that were not fetched.
	if (pool && !flights[0]?.isPartial) {
		left = await pool.decode(
			pipeline,
			left.map(({ flight, stored }) => jobFor(version, flight, stored)),
		);
	}
	// One at a time, since each takes room while it is decoded.
	for (const { flight, stored } of left) {
		try {
			request.check();
			await pipeline.decode(stored, windowsOf(version, flight), (codes) =>
				handOut(version, flight, codes),
			);
		} catch (error) {
			failFlight(version, flight, error);
		}
	}
}
