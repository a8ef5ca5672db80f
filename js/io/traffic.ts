/** All that is remembered about a store, within a thread. The store itself owns it. */

import type { ChunkFlight, IndexFlight } from "./flight.ts";

/** What a key holds between two of our writes to it. Requests and cached entries belong to one. */
export class Version {
	isOutdated = false;
	/** The requests under way, by scope and chunk, and by scope. */
	readonly chunks = new Map<string, ChunkFlight>();
	readonly indexes = new Map<number, IndexFlight>();
	#holders = 0;

	/** @param forget Called once nobody holds it. */
	constructor(readonly forget?: () => void) {}

	hold(): this {
		this.#holders++;
		return this;
	}

	release(): void {
		if (--this.#holders === 0 && !this.isOutdated) this.forget?.();
	}
}

/** A place in a key's queue. */
export interface Turn {
	ready: Promise<unknown> | undefined;
	/** Ends the turn, or gives up the place. */
	leave(): void;
}

export class Traffic {
	readonly #versions = new Map<string, Version>();
	/** By key, the number of `set` calls under way. */
	readonly #storing = new Map<string, number>();
	/** By key, the end of the last turn. */
	readonly #queues = new Map<string, Promise<unknown>>();
	/** Two proxies around a store may answer differently, so they share no bytes. */
	readonly #scopes = new WeakMap<object, Map<string, number>>();
	#scopeCount = 0;

	scopeOf(store: object, fingerprint: string): number {
		const scopes = this.#scopes.get(store) ?? new Map<string, number>();
		const scope = scopes.get(fingerprint) ?? this.#scopeCount++;
		this.#scopes.set(store, scopes.set(fingerprint, scope));
		return scope;
	}

	/** A key's current version, which the caller must release. During a `set` it is outdated. */
	hold(key: string): Version {
		const version = this.#versions.get(key) ?? new Version(() => this.#versions.delete(key));
		if (this.#storing.has(key)) version.isOutdated = true;
		else this.#versions.set(key, version);
		return version.hold();
	}

	outdate(key: string): void {
		const version = this.#versions.get(key);
		if (version) version.isOutdated = true;
		this.#versions.delete(key);
	}

	/** Forgets what is known of every key in these folders, which another program may have changed. */
	outdateUnder(folders: string[]): void {
		for (const key of this.#versions.keys()) {
			if (folders.some((folder) => key.startsWith(folder))) this.outdate(key);
		}
	}

	/** Runs a store's `set`. What is fetched meanwhile may be half of it. */
	async storing(key: string, set: () => unknown): Promise<void> {
		const count = (change: number) => {
			const now = (this.#storing.get(key) ?? 0) + change;
			if (now > 0) this.#storing.set(key, now);
			else this.#storing.delete(key);
		};
		this.outdate(key);
		count(1);
		try {
			await set();
		} finally {
			count(-1);
		}
	}

	/** Turns come in the order in which they were asked for. */
	queue(key: string): Turn {
		const ready = this.#queues.get(key);
		let leave!: () => void;
		const left = new Promise<void>((resolve) => {
			leave = resolve;
		});
		const ended = Promise.all([ready, left]).then(() => {
			if (this.#queues.get(key) === ended) this.#queues.delete(key);
		});
		this.#queues.set(key, ended);
		return { ready, leave };
	}
}

/** It is a member of the store, where every proxy around that finds the same one. */
export const TRAFFIC = Symbol("traffic");
const ofFrozenStores = new WeakMap<object, Traffic>();

export function trafficOf(store: object): Traffic {
	const known: Traffic | undefined = Reflect.get(store, TRAFFIC) ?? ofFrozenStores.get(store);
	if (known) return known;
	const value = new Traffic();
	if (!Reflect.defineProperty(store, TRAFFIC, { value })) ofFrozenStores.set(store, value);
	return value;
}
