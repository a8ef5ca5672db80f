/** A pool's workers, and what is worth sending to them. */

import { CodecError } from "../base/errors.ts";
import { allocate } from "../base/recycle.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type Member, memberFor, type WorkerLike, workerFailure } from "./member.ts";
import type { Batch, ItemResult, Outcome } from "./messages.ts";

/** In bytes that zstd decompresses. Less is done sooner than a message is answered. */
const LEAST_WORK = 64 * 1024;
const PARCEL_WORK = 512 * 1024;
const MOST_PARCELS = 8;

/** Jobs that wait for a worker. */
interface Parcel {
	/** Neighbours of one call travel together, and any of their `send`s takes all their jobs. */
	call: object;
	jobs: unknown[];
	send(jobs: unknown[]): Promise<unknown[]>;
	resolve(givenBack: unknown[]): void;
	reject(error: unknown): void;
}

export class Crew {
	closed: CodecError | undefined;
	#members: Member[] = [];
	readonly #queue: Parcel[] = [];
	#sending = 0;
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

	/** Whether a worker lacked a codec. If so, that array stays on this thread from now on. */
	declines(pipeline: Pipeline, { error }: ItemResult): boolean {
		const isLacking = error?.code === "invalid_config" || error?.code === "wasm_unavailable";
		if (isLacking) this.#declined.add(pipeline);
		return isLacking;
	}

	/**
	 * Each worker has one message to work on and one to follow. What queues up meanwhile goes in few
	 * messages, since one costs both threads as much as a small chunk does.
	 */
	#dispatch(): void {
		const queue = this.#queue;
		for (let first = queue[0]; first && this.#sending < 2 * this.size; first = queue[0]) {
			const most = Math.min(MOST_PARCELS, Math.ceil(queue.length / this.size));
			let count = 1;
			while (count < most && queue[count]?.call === first.call) count++;
			this.#send(first, queue.splice(0, count));
		}
	}

	async #send({ send }: Parcel, parcels: Parcel[]): Promise<void> {
		this.#sending++;
		try {
			const back = new Set(await send(parcels.flatMap(({ jobs }) => jobs)));
			for (const { jobs, resolve } of parcels) resolve(jobs.filter((job) => back.has(job)));
		} catch (error) {
			for (const { reject } of parcels) reject(error);
		}
		this.#sending--;
		this.#dispatch();
	}

	/** Resolves to the jobs that are left: those not worth a message, or that `send` gives back. */
	async share<Job>(
		pipeline: Pipeline,
		call: object,
		jobs: Job[],
		workOf: (job: Job) => number,
		send: (batch: Job[]) => Promise<Job[]>,
	): Promise<Job[]> {
		if (!this.closed && (pipeline.needsRegistry || this.#declined.has(pipeline))) return jobs;
		const left: (Job[] | Promise<unknown[]>)[] = [];
		for (let next = 0; next < jobs.length; ) {
			let [start, work] = [next, 0];
			while (next < jobs.length && work < PARCEL_WORK) work += workOf(jobs[next++] as Job);
			const own = jobs.slice(start, next);
			const isSmall = work < LEAST_WORK && this.#hasAnswered && !this.closed;
			left.push(
				isSmall
					? own
					: new Promise((resolve, reject) =>
							this.#queue.push({ call, jobs: own, send, resolve, reject }),
						),
			);
		}
		this.#dispatch();
		return (await Promise.all(left)).flat() as Job[];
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
