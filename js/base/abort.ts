/** Waiting on an abort signal. */

/** As much of `AbortSignal` as is used here, for programs without the DOM's types. */
export interface Signal {
	readonly aborted: boolean;
	readonly reason: unknown;
	throwIfAborted(): void;
	addEventListener(type: "abort", listener: () => void): void;
}

/** Node warns of more than ten listeners on a signal, so all that wait on one share a listener. */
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
