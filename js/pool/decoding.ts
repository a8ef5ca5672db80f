/** Decoding chunks in workers. */

import { elementCount } from "../base/arrays.ts";
import { isVariable, sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { allocate, reclaimed, recycle } from "../base/recycle.ts";
import { type Cells, cellCount, copyCells, denseWindow } from "../base/window.ts";
import { blosc, bloscFormat } from "../codecs/blosc.ts";
import { lz4 } from "../codecs/lz4.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type Crew, roomFor } from "./crew.ts";
import { CLOSED, type DecodeItem, type ItemResult, WRITING } from "./messages.ts";
import type { DecodeJob } from "./service.ts";

/** A typical block of blosc's. */
const BLOCK = 256 * 1024;

/** Rough times, in those that zstd or zlib takes for one byte. */
const COSTS = { byteOfFastCodec: 0.17, unpackedCell: 0.7, byteBetweenThreads: 0.17 };

/** About what a worker would save this thread, less the copying that it would cause. */
function workOf(pipeline: Pipeline, { stored, window, sink }: DecodeJob): number {
	const { steps, chunkShape, storedType } = pipeline.layout;
	if (steps.length === 0) return 0;
	const isBlosc = steps.at(-1)?.codec === blosc.name;
	const isFast = steps.at(-1)?.codec === lz4.name || (isBlosc && bloscFormat(stored) !== "zlib");
	let length = elementCount(chunkShape) * sizeOf(storedType);
	if (isBlosc && length > BLOCK) {
		length =
			BLOCK *
			pipeline
				.wantedBy([window])(BLOCK)
				.reduce((sum, isWanted) => sum + isWanted);
	}
	const cells = cellCount(window);
	const staysThere = sink.isShared || sink.adopt;
	const moved = stored.length + (staysThere ? 0 : cells * Math.min(4, sizeOf(sink.dataType)));
	const unpacking = staysThere && !sink.keepsCodes ? cells * COSTS.unpackedCell : 0;
	const decompressing = length * (isFast ? COSTS.byteOfFastCodec : 1);
	return Math.max(0, decompressing + unpacking - moved * COSTS.byteBetweenThreads);
}

/** Where a job's results are. `own` is the position of their buffer, if the sink is to keep that. */
interface Sent {
	job: DecodeJob;
	item: DecodeItem;
	own: number | undefined;
	start: number;
	length: number;
}

function prepare(jobs: DecodeJob[], targets: (Cells<Uint8Array> | undefined)[]) {
	const lengths = jobs.map(({ window, sink }) => cellCount(window) * sizeOf(sink.dataType));
	// A copy of the stored bytes, because the store may keep them.
	const inputs = roomFor(jobs.map(({ stored }) => stored.length));
	const outputs = roomFor(
		jobs.map(({ sink }, at) => (sink.adopt || targets[at] ? 0 : (lengths[at] as number))),
	);
	const buffers = [inputs.buffer, outputs.buffer];
	const sent = jobs.map((job, at): Sent => {
		const { stored, window, sink } = job;
		const [copy, length] = [inputs.views[at] as Uint8Array, lengths[at] as number];
		copy.set(stored);
		const own = sink.adopt && buffers.push(allocate(length, false)) - 1;
		const data = own
			? new Uint8Array(buffers[own] as ArrayBuffer)
			: (outputs.views[at] as Uint8Array);
		const item = {
			dataType: sink.dataType,
			keepsCodes: sink.keepsCodes,
			wantsStats: Boolean(sink.tally),
			isShared: Boolean(targets[at]),
			stored: { data: copy, window },
			result: targets[at] ?? { data, window: denseWindow(cellCount(window)) },
		};
		return { job, item, own, start: data.byteOffset, length };
	});
	return { sent, buffers };
}

function finish({ job, item, own, start, length }: Sent, buffers: ArrayBufferLike[]): void {
	const { sink } = job;
	if (own) sink.adopt?.(reclaimed(buffers[own] as ArrayBuffer));
	else if (!item.isShared) {
		const data = new Uint8Array(buffers[1] as ArrayBuffer, start, length);
		copyCells({ data, window: item.result.window }, sink.cells(), sizeOf(sink.dataType));
		sink.filled?.();
	}
}

/** All the jobs have one caller. Resolves to those that the worker gave back. */
async function send<Job extends DecodeJob>(crew: Crew, pipeline: Pipeline, given: Job[]) {
	const targets: (Cells<Uint8Array> | undefined)[] = [];
	// Once the caller has failed, only the chunks that others wait for are left.
	const jobs = given.filter((job) => {
		try {
			return targets.push(job.sink.isShared ? (job.sink.cells() as Cells<Uint8Array>) : undefined);
		} catch (error) {
			return job.reject(error);
		}
	});
	if (jobs.length === 0) return [];
	const { sent, buffers } = prepare(jobs, targets);
	const gate = sent.some(({ item }) => item.isShared)
		? new Int32Array(new SharedArrayBuffer(4))
		: undefined;
	const running = crew.run(pipeline, { items: sent.map(({ item }) => item), buffers, gate });
	const { caller } = jobs[0] as Job;
	const closeGate = () => {
		if (gate && Atomics.exchange(gate, 0, CLOSED) === WRITING) caller.lingering.push(running);
	};
	caller.onFailure.add(closeGate);
	const outcome = await running.finally(() => caller.onFailure.delete(closeGate));

	const left = jobs.filter((job, at) => {
		const result = outcome.results[at] as ItemResult;
		try {
			if (crew.declines(pipeline, result)) return true;
			if (result.error) throw new CodecError(result.error.code, result.error.message, result.error);
			finish(sent[at] as Sent, outcome.buffers);
			if (result.stats) job.sink.tally?.add(result.stats);
			job.resolve();
		} catch (error) {
			job.reject(error);
		}
		return false;
	});
	for (const buffer of outcome.buffers.slice(0, 2)) recycle(reclaimed(buffer));
	return left;
}

export async function decodeInCrew<Job extends DecodeJob>(
	crew: Crew,
	pipeline: Pipeline,
	jobs: Job[],
) {
	const [first] = jobs;
	if (!first || isVariable(pipeline.layout.storedType)) return jobs;
	const sendOrReject = (batch: Job[]) =>
		send(crew, pipeline, batch).catch((error) => {
			for (const job of batch) job.reject(error);
			return [];
		});
	return crew.share(pipeline, first.caller, jobs, (job) => workOf(pipeline, job), sendOrReject);
}
