/**
 * Keeps calls on one store from spoiling each other, within a thread. Writes to one key take
 * turns. A read never holds a write up: it notices that a shard was replaced, and starts again.
 */

import type { Store } from "./objects.ts";
import { type Signal, unlessAborted } from "./tasks.ts";

export interface Activity {
	/** By key, the end of the last write that is under way or waiting. */
	turns: Map<string, Promise<unknown>>;
	/** By key, the end of the last `set` of a shard. */
	replacements: Map<string, Promise<unknown>>;
}

/** Kept on the store itself, where every proxy around it finds the same one. */
export const ACTIVITY = Symbol("activity");
const ofFrozenStores = new WeakMap<object, Activity>();
let shardsReplaced = 0;

export function activityOf(store: Store): Activity {
	const known: Activity | undefined = Reflect.get(store, ACTIVITY) ?? ofFrozenStores.get(store);
	if (known) return known;
	const value = { turns: new Map(), replacements: new Map() };
	if (!Reflect.defineProperty(store, ACTIVITY, { value })) ofFrozenStores.set(store, value);
	return value;
}

export function inTurn(
	store: Store,
	key: string,
	signal: Signal | undefined,
	work: () => Promise<void>,
) {
	const { turns } = activityOf(store);
	const before = turns.get(key);
	const result = unlessAborted(before, signal).then(work);
	const ended = Promise.allSettled([before, result]).then(() => {
		if (turns.get(key) === ended) turns.delete(key);
	});
	turns.set(key, ended);
	return result;
}

export async function replaceShard(store: Store, key: string, bytes: Uint8Array): Promise<void> {
	// A turn later, so that readers know of it before a byte changes.
	const storing = Promise.resolve()
		.then(() => store.set?.(key, bytes))
		.finally(() => shardsReplaced++);
	activityOf(store).replacements.set(key, storing.then(Boolean, Boolean));
	await storing;
}

/** Changes whenever a shard has been replaced, in any store. Kept indexes are then dropped. */
export function replacementCount(): number {
	return shardsReplaced;
}

export const STALE = Symbol("stale");

/**
 * Resolves, once a shard is not being replaced, to a guard for requests on it. The guard turns an
 * answer or a failure into `STALE` if the shard has been replaced since.
 */
export async function watchShard(store: Store, key: string) {
	const { replacements } = activityOf(store);
	const last = replacements.get(key);
	await last;
	const isStale = () => replacements.get(key) !== last;
	return <T>(request: Promise<T>): Promise<T | typeof STALE> =>
		request.then(
			(answer) => (isStale() ? STALE : answer),
			(error) => (isStale() ? STALE : Promise.reject(error)),
		);
}
