/** A pool's workers, and what is worth sending to them. */

import { CodecError } from "../base/errors.ts";
import { allocate } from "../base/recycle.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type Member, memberFor, type WorkerLike, workerFailure } from "./member.ts";
import type { Batch, ItemResult, Outcome } from "./messages.ts";

/** In bytes to decompress or compress. Less is done sooner than a message is answered. */
const LEAST_WORK = 96 * 1024;
const BATCH_WORK = 512 * 1024;

export class Crew {
	closed: CodecError | undefined;
	#members: Member[] = [];
	/** Until then even small work is sent, so that a worker that cannot start is found at once. */
	#hasAnswered = false;
	/** Those that a worker has given back, for a codec that only this thread's registry has. */
	readonly #declined = new WeakSet<Pipeline>();

	constructor(
		readonly makeWorker: () => WorkerLike,
		readonly size: number,
	) {}

	#leastBusy(): Member {
		if (this.closed) throw this.closed;
		const members = this.#members
			.filter(({ hasEnded }) => !hasEnded)
			.sort((a, b) => a.load - b.load);
		this.#members = members;
		const [first] = members;
		if (first && (first.load === 0 || members.length === this.size)) return first;
		try {
			members.push(memberFor(this.makeWorker()));
		} catch (cause) {
			throw workerFailure(`a worker could not be started: ${(cause as Error)?.message}`, cause);
		}
		return members.at(-1) as Member;
	}

	async run(pipeline: Pipeline, batch: Batch): Promise<Outcome> {
		const outcome = await this.#leastBusy().run(pipeline, batch);
		this.#hasAnswered = true;
		return outcome;
	}

	/** Throws a worker's error, or says whether the item is done. */
	isDone(pipeline: Pipeline, { error }: ItemResult): boolean {
		if (!error) return true;
		const { code, message, ...details } = error;
		if (code !== "invalid_config" && code !== "wasm_unavailable")
			throw new CodecError(code, message, details);
		this.#declined.add(pipeline);
		return false;
	}

	/**
	 * Sends jobs in batches, enough at a time to keep the workers busy. Resolves to the jobs that are
	 * left: those not worth a message, and those that `send` gives back.
	 */
	async share<Job>(
		pipeline: Pipeline,
		jobs: Job[],
		workOf: (job: Job) => number,
		send: (batch: Job[]) => Promise<Job[]>,
	): Promise<Job[]> {
		if (!this.closed && (pipeline.needsRegistry || this.#declined.has(pipeline))) return jobs;
		const left: Job[] = [];
		let next = 0;
		const lane = async () => {
			while (next < jobs.length) {
				const start = next;
				let work = 0;
				while (next < jobs.length && work < BATCH_WORK) work += workOf(jobs[next++] as Job);
				const batch = jobs.slice(start, next);
				const isSmall = work < LEAST_WORK && this.#hasAnswered && !this.closed;
				for (const job of isSmall ? batch : await send(batch)) left.push(job);
			}
		};
		await Promise.all(Array.from({ length: Math.min(jobs.length, 2 * this.size) }, lane));
		return left;
	}

	async close(): Promise<void> {
		const error = this.closed ?? new CodecError("worker_failed", "the pool is closed");
		this.closed = error;
		await Promise.all(this.#members.map((member) => member.end(error)));
	}
}

/** One buffer for a batch, and a view of it for each of these lengths. */
export function roomFor(lengths: number[]): { buffer: ArrayBuffer; views: Uint8Array[] } {
	let end = 0;
	const starts = lengths.map((length) => {
		const start = Math.ceil(end / 8) * 8;
		end = start + length;
		return start;
	});
	// A round size suits other batches afterwards.
	const buffer = allocate(2 ** Math.ceil(Math.log2(end || 1)), false);
	return { buffer, views: lengths.map((length, at) => new Uint8Array(buffer, starts[at], length)) };
}
