/** One call of `read` or `write`: many requests, a few at a time, until one fails or it is aborted. */

import { type Signal, unlessAborted } from "../base/abort.ts";
import { refuseInput } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";

export interface CallOptions {
	/** Rejects with its reason. */
	signal?: Signal | undefined;
	/** The most requests in flight. */
	concurrency?: number | undefined;
	/** Called after each chunk. */
	onProgress?: ((progress: { done: number; total: number }) => void) | undefined;
}

const DEFAULT_CONCURRENCY = 16;

/** Refuses options that are misspelled, or of the wrong type. */
export function checkOptions(options: unknown, ...others: string[]): void {
	const known = [...others, "signal", "concurrency", "onProgress"];
	if (!isRecord(options) || Object.keys(options).some((key) => !known.includes(key))) {
		const found = isRecord(options) ? Object.keys(options).join(", ") : typeof options;
		refuseInput(`the options are ${known.join(", ")}; found ${found}`);
	}
	const { signal, concurrency = 1, onProgress = Number } = options as CallOptions;
	if (signal != null && typeof signal.throwIfAborted !== "function") {
		refuseInput("signal must be an AbortSignal");
	}
	if (!(concurrency >= 1 && Math.floor(concurrency) === concurrency)) {
		refuseInput("concurrency must be a whole number, 1 or more");
	}
	if (typeof onProgress !== "function") refuseInput("onProgress must be a function");
}

/** Works on each item, `lanes` of them at a time. */
async function inLanes<Item>(
	items: Iterator<Item>,
	lanes: number,
	work: (item: Item) => Promise<void>,
): Promise<void> {
	async function lane(first: Item) {
		await work(first);
		for (let next = items.next(); !next.done; next = items.next()) await work(next.value);
	}
	const started = [];
	while (started.length < lanes) {
		const next = items.next();
		if (next.done) break;
		started.push(lane(next.value));
	}
	await Promise.all(started);
}

export class Call {
	readonly signal: Signal | undefined;
	readonly concurrency: number;
	/** Each is told of the first failure, or of the abort. */
	readonly onFailure = new Set<(error: unknown) => void>();
	/** Work elsewhere that may still touch the result. After a failure, the call waits for it. */
	readonly lingering: Promise<unknown>[] = [];
	readonly #onProgress: CallOptions["onProgress"];
	readonly #waiting: (() => void)[] = [];
	#nextWaiting = 0;
	#running = 0;
	#done = 0;
	#failure: { error: unknown } | undefined;

	/** @param total The number of chunks. */
	constructor(
		options: CallOptions,
		readonly total: number,
	) {
		this.signal = options.signal;
		this.concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;
		this.#onProgress = options.onProgress;
	}

	/** Throws once the call has failed or been aborted, so that nothing more is done. */
	check(): void {
		this.signal?.throwIfAborted();
		if (this.#failure) throw this.#failure.error;
	}

	readonly fail = (error: unknown): void => {
		if (this.#failure) return;
		this.#failure = { error };
		for (const tell of this.onFailure) tell(error);
	};

	/** Settles as `promise` does, or at once when the call fails: a store may never answer. */
	unlessFailed<T>(promise: T | Promise<T>): Promise<T> {
		return new Promise((resolve, reject) => {
			if (this.#failure) reject(this.#failure.error);
			this.onFailure.add(reject);
			Promise.resolve(promise)
				.then(resolve, reject)
				.then(() => this.onFailure.delete(reject));
		});
	}

	finishChunks(count: number): void {
		for (let left = count; left > 0; left--) {
			this.check();
			this.#onProgress?.({ done: ++this.#done, total: this.total });
		}
	}

	/** Runs a request, and the work on its bytes, once few enough others are under way. */
	async limited<T>(task: () => Promise<T>): Promise<T> {
		if (this.#running < this.concurrency) this.#running++;
		else await new Promise<void>((resolve) => this.#waiting.push(resolve));
		try {
			this.check();
			return await task();
		} finally {
			this.#release();
		}
	}

	/** The slot goes straight to the next in line. */
	#release(): void {
		const next = this.#waiting[this.#nextWaiting];
		if (next) delete this.#waiting[this.#nextWaiting++];
		else this.#running--;
		next?.();
	}

	/** For a task of `limited` that has several requests: it takes the slots that are free as well. */
	async inSpareLanes<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
		const spare = Math.min(items.length - 1, this.concurrency - this.#running);
		this.#running += spare;
		try {
			await inLanes(items.values(), 1 + spare, work);
		} finally {
			for (let left = spare; left > 0; left--) this.#release();
		}
	}

	/** Settles as `work` does, or at once when the call fails or is aborted. */
	run<T>(work: Promise<T>): Promise<T> {
		unlessAborted(work, this.signal).catch(this.fail);
		return this.unlessFailed(work);
	}

	/** Resolves once every item has been worked on, or once the work has ended after a failure. */
	drain<Item>(items: Iterable<Item>, work: (item: Item) => Promise<void>): Promise<void> {
		const iterator = items[Symbol.iterator]();
		const next = () =>
			this.#failure ? { done: true as const, value: undefined } : iterator.next();
		const draining = inLanes({ next }, this.concurrency, (item) => work(item).catch(this.fail));
		if (this.signal) unlessAborted(draining, this.signal).catch(this.fail);
		return draining;
	}

	/** Rejects at the first failure, and leaves the requests under way to come to nothing. */
	each<Item>(items: Iterable<Item>, work: (item: Item) => Promise<void>): Promise<void> {
		return this.unlessFailed(this.drain(items, work)).finally(() =>
			Promise.allSettled(this.lingering),
		);
	}
}
