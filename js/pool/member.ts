/** One worker of a pool, Web or Node, and the tasks that it owes an answer. */

import { CodecError } from "../base/errors.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type Batch, type FromWorker, type Outcome, TOPIC, type ToWorker } from "./messages.ts";

/** A Web Worker, or a worker of `node:worker_threads`. */
export interface WorkerLike {
	postMessage(message: never, transfer: never): void;
	terminate(): unknown;
}

interface AnyWorker {
	postMessage(message: ToWorker, transfer: ArrayBufferLike[]): void;
	terminate(): unknown;
	addEventListener?(type: string, listener: (event: MessageEvent & ErrorEvent) => void): void;
	on?(type: string, listener: (value: never) => void): void;
	ref?(): void;
	unref?(): void;
}

export function workerFailure(reason: string, cause?: unknown): CodecError {
	const advice = 'makeWorker must return a worker that runs "zarr-scale-offset/worker"';
	return new CodecError("worker_failed", `${reason}; ${advice}`, { cause });
}

/** The pipelines that a worker keeps. */
const SLOTS = 64;

/** `makeWorker` may return one worker twice, and it must have one account of what it owes. */
const members = new WeakMap<WorkerLike, Member>();

export function memberFor(worker: WorkerLike): Member {
	const member = members.get(worker) ?? new Member(worker);
	if (member.hasEnded) throw new TypeError("it returned one that has ended");
	members.set(worker, member);
	return member;
}

export class Member {
	readonly #worker: AnyWorker;
	readonly #owed = new Map<
		number,
		{ resolve(outcome: Outcome): void; reject(error: unknown): void; gate: Batch["gate"] }
	>();
	/** Tasks that wait for the worker to listen. Undefined once it does. */
	#held: (() => void)[] | undefined = [];
	#nextId = 0;
	readonly #slots: Pipeline[] = [];
	#nextSlot = 0;
	/** Resolves once a Web Worker has let go of its lock. */
	#unlocked: Promise<unknown> | undefined;
	hasEnded = false;

	constructor(worker: WorkerLike) {
		this.#worker = worker as AnyWorker;
		const fail = (what: string) => (cause: { message?: string }) =>
			this.end(
				workerFailure(`a worker ${what}${cause?.message ? `: ${cause.message}` : ""}`, cause),
			);
		if (this.#worker?.on) {
			this.#worker.on("message", (message) => this.#receive(message));
			this.#worker.on("error", fail("failed"));
			this.#worker.on("messageerror", fail("sent an unreadable answer"));
			this.#worker.on("exit", fail("exited"));
		} else if (this.#worker?.addEventListener) {
			this.#worker.addEventListener("message", ({ data }) => this.#receive(data));
			this.#worker.addEventListener("error", (event) => {
				// It is reported through the reads. Deno would otherwise end the program.
				event.preventDefault?.();
				fail("failed, or could not be loaded")(event);
			});
			this.#worker.addEventListener("messageerror", fail("sent an unreadable answer"));
			// Only Bun has this event.
			this.#worker.addEventListener("close", fail("exited"));
			// No event tells of this call, and the worker may not have taken its lock yet.
			const terminate = worker.terminate.bind(worker);
			worker.terminate = () => (this.hasEnded ? terminate() : fail("was terminated")({}));
		} else {
			throw new TypeError("it returned no worker");
		}
		this.#worker.postMessage({ topic: TOPIC }, []);
	}

	/** The tasks that it has not answered. */
	get load(): number {
		return this.#owed.size;
	}

	#receive(message: FromWorker | undefined): void {
		if (message?.topic !== TOPIC || this.hasEnded) return;
		if ("listens" in message) {
			const [held, { lock }] = [this.#held, message];
			this.#held = undefined;
			for (const post of held ?? []) post();
			if (held && lock) {
				this.#unlocked = navigator.locks.request(lock, () => {});
				this.#unlocked.then(() => this.end(workerFailure("a worker has ended")));
			}
			return;
		}
		this.#owed.get(message.id)?.resolve(message.outcome);
		this.#owed.delete(message.id);
		// An idle Node worker must not keep the program running.
		if (this.#owed.size === 0) this.#worker.unref?.();
	}

	/** The batch's buffers are transferred. */
	run(pipeline: Pipeline, batch: Batch): Promise<Outcome> {
		const known = this.#slots.indexOf(pipeline);
		const slot = known < 0 ? this.#nextSlot++ % SLOTS : known;
		this.#slots[slot] = pipeline;
		const task = { ...batch, slot, layout: known < 0 ? pipeline.layout : undefined };
		return new Promise((resolve, reject) => {
			const id = this.#nextId++;
			const post = () => this.#worker.postMessage({ topic: TOPIC, id, task }, batch.buffers);
			if (this.#held) this.#held.push(post);
			else post();
			this.#worker.ref?.();
			this.#owed.set(id, { resolve, reject, gate: batch.gate });
		});
	}

	/** Rejects what it owes: where it may be writing to shared memory, only once it has stopped. */
	async end(error: CodecError): Promise<void> {
		if (this.hasEnded) return;
		this.hasEnded = true;
		const owed = [...this.#owed.values()];
		this.#owed.clear();
		for (const { gate, reject } of owed) if (!gate) reject(error);
		const stopped = Promise.resolve(this.#worker.terminate());
		const gone = Promise.allSettled([stopped, this.#unlocked]);
		for (const { gate, reject } of owed) if (gate) gone.then(() => reject(error));
		await stopped;
	}
}
