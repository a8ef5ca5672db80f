/** A whole chunk, as zarrita's `getChunk` gives one. */

import { naming } from "../base/errors.ts";
import type { Elements } from "../base/window.ts";
import type { Absence, Layout } from "../metadata/types.ts";
import { objectKey } from "../pipeline/plan.ts";
import { WholeChunk } from "../pipeline/sink.ts";
import { Call } from "./call.ts";
import type { Loading } from "./flight.ts";
import { loadObject } from "./load.ts";
import { fetchSpan, findIndex } from "./ranges.ts";

/** The object that holds a chunk, and the chunk's place in that. */
function locate(layout: Layout, coords: number[]): { key: string; inner: number[] } {
	const grid = layout.shard?.grid;
	if (!grid) return { key: objectKey(layout, coords), inner: coords };
	const outer = coords.map((coord, axis) => Math.floor(coord / (grid[axis] as number)));
	const inner = coords.map((coord, axis) => coord % (grid[axis] as number));
	return { key: objectKey(layout, outer), inner };
}

/** @param isShared Whether the values go in a `SharedArrayBuffer`. */
export async function loadChunk(
	loading: Omit<Loading, "call">,
	coords: number[],
	isShared = false,
) {
	const { folder, pipeline } = loading.array;
	const { key, inner } = locate(pipeline.layout, coords);
	const sink = new WholeChunk(pipeline.layout);
	const call = new Call({ signal: loading.requestOptions?.signal }, 1);
	const needs = [{ coords: inner, window: sink.window, sink }];
	await call.run(loadObject({ ...loading, call }, folder + key, needs));
	const values = sink.values as Elements;
	if (!isShared || Array.isArray(values)) return values;
	const shared = new Uint8Array(new SharedArrayBuffer(values.length));
	shared.set(values);
	return shared;
}

/** The stored bytes of an inner chunk, for a reader that decodes them itself. */
export async function loadInnerBytes(loading: Omit<Loading, "call">, coords: number[]) {
	const { array, requestOptions } = loading;
	const { key: name, inner } = locate(array.pipeline.layout, coords);
	const key = array.folder + name;
	const call = new Call({ signal: requestOptions?.signal }, 1);
	const version = array.traffic.hold(key);
	async function load(): Promise<Uint8Array | Absence> {
		const { index } = await findIndex({ ...loading, call }, key, version);
		const span = index?.spanOf(inner);
		if (span) return fetchSpan(array.store, key, span, requestOptions);
		return index ? "omitted" : "unwritten";
	}
	return call.run(naming(`shard "${key}"`, load())).finally(() => version.release());
}
