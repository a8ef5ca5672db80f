/** Unpacking chunks in workers. */

import { isVariable } from "../base/data-types.ts";
import { CodecError, type ErrorCode } from "../base/errors.ts";
import { allocate, reclaimed, recycle } from "../base/recycle.ts";
import { type Cells, cellCount } from "../base/window.ts";
import { addStats } from "../pipeline/convert.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { freshCells, type Sink } from "../pipeline/sink.ts";
import { type Member, memberFor, type WorkerLike, workerFailure } from "./member.ts";
import type { Outcome, Task } from "./messages.ts";

export interface Pool {
	/** The most workers that it runs. */
	readonly size: number;
	/** Ends the workers. Reads under way, and any later ones, are rejected. */
	close(): Promise<void>;
}

const RUN = Symbol("run");
type Running = Pool & { [RUN](task: Task): Promise<Outcome> };

/** Fetching and copying stay on the calling thread, which cannot feed many more. */
const MOST_BY_DEFAULT = 4;

function defaultSize(): number {
	const cores = globalThis.navigator?.hardwareConcurrency ?? 2;
	return Math.max(1, Math.min(MOST_BY_DEFAULT, cores));
}

/**
 * Makes a pool for `read` and the wrapper. Workers start on first use.
 *
 * @param makeWorker Returns a Web Worker or a Node worker that runs `zarr-scale-offset/worker`.
 */
export function createPool(makeWorker: () => WorkerLike, size: number = defaultSize()): Pool {
	if (typeof makeWorker !== "function" || !(Number.isInteger(size) && size >= 1)) {
		const message = "createPool takes a function that makes a worker, and a size of 1 or more";
		throw new CodecError("invalid_input", message);
	}
	let members: Member[] = [];
	let closed: CodecError | undefined;

	function leastBusy(): Member {
		members = members.filter(({ hasEnded }) => !hasEnded).sort((a, b) => a.load - b.load);
		const [first] = members;
		if (first && (first.load === 0 || members.length === size)) return first;
		try {
			members.push(memberFor(makeWorker()));
		} catch (cause) {
			throw workerFailure(`a worker could not be started: ${(cause as Error)?.message}`, cause);
		}
		return members.at(-1) as Member;
	}

	const pool: Running = {
		size,
		[RUN]: async (task) => (closed ? Promise.reject(closed) : leastBusy().run(task)),
		async close() {
			const error = closed ?? new CodecError("worker_failed", "the pool is closed");
			closed = error;
			await Promise.all(members.map((member) => member.end(error)));
		},
	};
	return pool;
}

export function checkPool(pool: unknown, code: ErrorCode): void {
	if (pool === undefined || RUN in Object(pool)) return;
	throw new CodecError(code, "pool must come from createPool");
}

/**
 * The selected cells, one after another. Undefined if the chunk is for this thread, which alone
 * has the registry's codecs.
 */
export async function decodeInPool(
	pool: Pool,
	pipeline: Pipeline,
	{ data, window }: Cells<Uint8Array>,
	{ dataType, keepsCodes, stats }: Omit<Sink, "cells">,
): Promise<Uint8Array | undefined> {
	if (pipeline.needsRegistry || isVariable(dataType)) return undefined;
	// A copy, because the store may keep these bytes. A round size suits other chunks afterwards.
	const room = allocate(2 ** Math.ceil(Math.log2(data.length + 1)), false);
	const copy = new Uint8Array(room, 0, data.length);
	copy.set(data);
	const task: Task = {
		layout: pipeline.layout,
		form: { dataType, keepsCodes },
		stored: { data: copy, window },
		result: freshCells(dataType, cellCount(window)) as Cells<Uint8Array>,
		wantsStats: Boolean(stats),
	};
	const outcome = await (pool as Running)[RUN](task);
	if ("error" in outcome) {
		const { code, message, ...details } = outcome.error;
		if (code === "invalid_config" || code === "wasm_unavailable") return;
		throw new CodecError(code, message, details);
	}
	if (stats && outcome.stats) addStats(stats, outcome.stats);
	recycle(reclaimed(outcome.buffers[0]));
	return reclaimed(outcome.buffers[1]);
}
