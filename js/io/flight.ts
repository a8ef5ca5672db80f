/** Requests under way, which calls that need the same chunk or index share. */

import type { Signal } from "../base/abort.ts";
import type { Window } from "../base/window.ts";
import type { Absence } from "../metadata/types.ts";
import type { ShardIndex } from "../pipeline/shard.ts";
import type { Sink } from "../pipeline/sink.ts";
import type { Service } from "../pool/service.ts";
import type { Lru } from "./cache.ts";
import type { Call } from "./call.ts";
import type { StoredArray } from "./store.ts";
import type { Version } from "./traffic.ts";

export type RequestOptions = { signal?: Signal | undefined };

/** A call that reads an array, and what it may use. */
export interface Loading {
	array: StoredArray;
	call: Call;
	pool?: Service | undefined;
	cache?: Lru | undefined;
	/** Keeps shard indexes. With a cache, it is the cache. */
	indexes?: Lru | undefined;
	/** Those given to `getChunk`, which zarrita's interface hands to the store as they are. */
	requestOptions?: RequestOptions | undefined;
}

/** What a call wants of one chunk. */
export interface Need {
	/** Within its shard, if it is in one. */
	coords: number[];
	window: Window;
	sink: Sink;
}

/** It is aborted once every call that waits for it has been. */
export class SharedRequest {
	readonly since = Date.now();
	readonly options: RequestOptions;
	readonly #controller: AbortController | undefined;
	/** For each call that waits, what it runs should it fail. */
	readonly #calls = new Map<Call, (reason: unknown) => void>();

	/** @param keepsSignal Whether the store gets the signal in `options`, and not one of its own. */
	constructor(call: Call, options?: RequestOptions, keepsSignal = false) {
		if (call.signal && !keepsSignal) this.#controller = new AbortController();
		this.options =
			keepsSignal && options ? options : { ...options, signal: this.#controller?.signal };
		this.join(call);
	}

	/** One that nobody waits for any more may never be answered. */
	get isWanted(): boolean {
		return this.#calls.size > 0 && !this.options.signal?.aborted;
	}

	check(): void {
		if (!this.isWanted) throw new Error("nobody waits for the answer");
	}

	join(call: Call): void {
		if (this.#calls.has(call)) return;
		const leave = (reason: unknown) => {
			this.#calls.delete(call);
			if (this.#calls.size === 0) this.#controller?.abort(reason);
		};
		this.#calls.set(call, leave);
		call.onFailure.add(leave);
	}

	end(): void {
		for (const [call, leave] of this.#calls) call.onFailure.delete(leave);
	}
}

export interface Waiter {
	loading: Loading;
	need: Need;
	/** Of its cache, when it began to wait. */
	generation: number | undefined;
	resolve(): void;
	reject(error: unknown): void;
}

/** One chunk of a request. All who wait for it get the codes of one decoding. */
export interface ChunkFlight {
	id: string;
	request: SharedRequest;
	/** The first made the request. */
	waiters: Waiter[];
	/** If its range came from a kept index, which another program may have outdated: its date. */
	keptSince: number | undefined;
	/** Whether only the bytes that its waiters need were fetched. */
	isPartial?: boolean;
	/** What its first waiter needs. */
	need: Need;
}

/** A request that is about to be made, for chunks of one object. */
export interface Asking {
	loading: Loading;
	key: string;
	version: Version;
	request: SharedRequest;
	flights: ChunkFlight[];
}

/** Finds a chunk in a request's answer. */
export type LookUp = (need: Need) => Uint8Array | Absence;

export type Fetch = (asking: Asking) => Promise<LookUp>;

/** Gives a better way to fetch these needs than the usual one, if there is any. */
export type Shortcut = (needs: Need[]) => Fetch | undefined;

export interface IndexFlight {
	request: SharedRequest;
	/** Undefined if there is no such shard. */
	index: Promise<ShardIndex | undefined>;
}
