/** Running many requests, a few at a time, until one fails or the caller aborts. */

import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";

/** As much of `AbortSignal` as is used here, for programs without the DOM's types. */
export interface Signal {
	readonly aborted: boolean;
	readonly reason: unknown;
	throwIfAborted(): void;
	addEventListener(type: "abort", listener: () => void): void;
}

export interface TaskOptions {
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
		throw new CodecError("invalid_input", `the options are ${known.join(", ")}; found ${found}`);
	}
	const { signal, concurrency = 1, onProgress = Number } = options as TaskOptions;
	const problem = [
		signal != null &&
			typeof signal.throwIfAborted !== "function" &&
			"signal must be an AbortSignal",
		!(concurrency >= 1 && Math.floor(concurrency) === concurrency) &&
			"concurrency must be a whole number, 1 or more",
		typeof onProgress !== "function" && "onProgress must be a function",
	].find(Boolean);
	if (problem) throw new CodecError("invalid_input", problem);
}

/** What waits on each signal. Node warns of more than ten listeners, so they share one. */
const waiters = new WeakMap<Signal, Set<(reason: unknown) => void>>();

function waitersOn(signal: Signal) {
	const known = waiters.get(signal);
	if (known) return known;
	const rejections = new Set<(reason: unknown) => void>();
	signal.addEventListener("abort", () => {
		for (const reject of rejections) reject(signal.reason);
	});
	waiters.set(signal, rejections);
	return rejections;
}

/** Settles as `promise` does, or at once on an abort: a store may ignore the signal. */
export function unlessAborted<T>(promise: T | Promise<T>, signal: Signal | undefined): Promise<T> {
	if (!signal) return Promise.resolve(promise);
	return new Promise((resolve, reject) => {
		const rejections = waitersOn(signal).add(reject);
		if (signal.aborted) reject(signal.reason);
		Promise.resolve(promise)
			.then(resolve, reject)
			.finally(() => rejections.delete(reject));
	});
}

/** The work of one `read` or `write`. */
export class Tasks {
	readonly #options: TaskOptions;
	readonly #concurrency: number;
	readonly #waiting: (() => void)[] = [];
	#nextWaiting = 0;
	#running = 0;
	#done = 0;
	#failure: { error: unknown } | undefined;
	readonly #failed: Promise<never>;
	#reject!: (error: unknown) => void;

	/** @param total The number of chunks. */
	constructor(
		options: TaskOptions,
		readonly total: number,
	) {
		this.#options = options;
		this.#concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;
		this.#failed = new Promise((_, reject) => {
			this.#reject = reject;
		});
		this.#failed.catch(() => {});
	}

	/** Throws once the work has failed or been aborted, so that nothing more is done. */
	check(): void {
		this.#options.signal?.throwIfAborted();
		if (this.#failure) throw this.#failure.error;
	}

	#fail(error: unknown): void {
		this.#failure ??= { error };
		this.#reject(error);
	}

	finishChunks(count: number): void {
		for (let left = count; left > 0; left--) {
			this.check();
			this.#options.onProgress?.({ done: ++this.#done, total: this.total });
		}
	}

	/** Runs a request, and the work on its bytes, once few enough others are under way. */
	async limited<T>(task: () => Promise<T>): Promise<T> {
		if (this.#running < this.#concurrency) this.#running++;
		else await new Promise<void>((resolve) => this.#waiting.push(resolve));
		try {
			this.check();
			return await task();
		} catch (error) {
			this.#fail(error);
			throw error;
		} finally {
			// The slot goes straight to the next in line.
			const next = this.#waiting[this.#nextWaiting];
			if (next) delete this.#waiting[this.#nextWaiting++];
			else this.#running--;
			next?.();
		}
	}

	/** Resolves once every item has been worked on, or once all work has ended after a failure. */
	async #drain<Item>(items: Iterator<Item>, work: (item: Item) => Promise<void>): Promise<void> {
		const lane = async () => {
			for (let next = items.next(); !next.done; next = items.next()) {
				this.check();
				await work(next.value);
			}
		};
		const length = Math.min(this.#concurrency, this.total);
		await Promise.all(Array.from({ length }, () => lane().catch((error) => this.#fail(error))));
	}

	/** Rejects at the first failure, and leaves the requests under way to come to nothing. */
	async each<Item>(items: Iterator<Item>, work: (item: Item) => Promise<void>): Promise<void> {
		await unlessAborted(
			Promise.race([this.#failed, this.#drain(items, work)]),
			this.#options.signal,
		);
	}

	/** Rejects only once the work under way has ended, so that no store changes afterwards. */
	async eachToTheEnd<Item>(items: Iterator<Item>, work: (item: Item) => Promise<void>) {
		await this.#drain(items, work);
		if (this.#failure) throw this.#failure.error;
	}
}
