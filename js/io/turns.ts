/**
 * Keeps calls on one store from spoiling each other, within a thread. Writes to one key take
 * turns. A read goes ahead without one, and takes its turn only if a write got in its way.
 */

import type { Store } from "./objects.ts";
import { type Signal, unlessAborted } from "./tasks.ts";

export interface Activity {
	/** By key, the end of the last turn that is under way or waiting. */
	turns: Map<string, Promise<unknown>>;
	/** The keys whose `set` is under way. */
	storing: Set<string>;
	reads: Set<{ key: string; isStale: boolean }>;
}

/** Kept on the store itself, where every proxy around it finds the same one. */
export const ACTIVITY = Symbol("activity");
const ofFrozenStores = new WeakMap<object, Activity>();
let setsEnded = 0;

export function activityOf(store: Store): Activity {
	const known: Activity | undefined = Reflect.get(store, ACTIVITY) ?? ofFrozenStores.get(store);
	if (known) return known;
	const value: Activity = { turns: new Map(), storing: new Set(), reads: new Set() };
	if (!Reflect.defineProperty(store, ACTIVITY, { value })) ofFrozenStores.set(store, value);
	return value;
}

/** A key of a store, and the signal of the call that wants it. */
export interface Claim {
	store: Store;
	key: string;
	signal: Signal | undefined;
}

export function inTurn<T>({ store, key, signal }: Claim, work: () => Promise<T>): Promise<T> {
	const { turns } = activityOf(store);
	const before = turns.get(key);
	const result = unlessAborted(before, signal).then(work);
	const ended = Promise.allSettled([before, result]).then(() => {
		if (turns.get(key) === ended) turns.delete(key);
	});
	turns.set(key, ended);
	return result;
}

/** Stores bytes during a turn. The store gets no signal, which could stop it halfway through. */
export async function replace({ store, key }: Claim, bytes: Uint8Array): Promise<void> {
	const { storing, reads } = activityOf(store);
	for (const read of reads) read.isStale ||= read.key === key;
	storing.add(key);
	try {
		await store.set?.(key, bytes);
	} finally {
		storing.delete(key);
		setsEnded++;
	}
}

/** Changes with each write. Two objects may stand for one store, so it counts those of all. */
export function writeCount(): number {
	return setsEnded;
}

export const STALE = Symbol("stale");

/** Turns a request's answer, or its failure, into `STALE` if a write has touched its key. */
export type Guard = <T>(request: Promise<T>) => Promise<T | typeof STALE>;

/** Makes an attempt to read a key, and if that gives `STALE`, another in turn. */
export async function undisturbed<T>(
	claim: Claim,
	attempt: (guard: Guard) => Promise<T | typeof STALE>,
): Promise<T> {
	const { storing, reads } = activityOf(claim.store);
	const read = { key: claim.key, isStale: storing.has(claim.key) };
	const guard: Guard = (request) =>
		request.then(
			(answer) => (read.isStale ? STALE : answer),
			(error) => (read.isStale ? STALE : Promise.reject(error)),
		);
	reads.add(read);
	const first = read.isStale ? STALE : await attempt(guard).finally(() => reads.delete(read));
	reads.delete(read);
	if (first !== STALE) return first;
	return inTurn(claim, () =>
		unlessAborted(
			attempt((request) => request),
			claim.signal,
		),
	) as Promise<T>;
}

/** A stored chunk's bytes, never those of a `set` that is halfway through. */
export function getWhole(claim: Claim, options: unknown) {
	return undisturbed(claim, (guard) => guard(Promise.resolve(claim.store.get(claim.key, options))));
}
