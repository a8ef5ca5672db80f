/** A store, as zarrita defines one, and an array in it. */

import { plainBytes } from "../base/arrays.ts";
import type { Layout } from "../metadata/types.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type Traffic, trafficOf } from "./traffic.ts";

export type Bytes = Uint8Array | undefined;
export type ByteRange = { offset: number; length: number } | { suffixLength: number };

export interface Store {
	get(key: string, options?: unknown): Bytes | Promise<Bytes>;
	getRange?(key: string, range: ByteRange, options?: unknown): Bytes | Promise<Bytes>;
	set?(key: string, bytes: Uint8Array, options?: unknown): unknown;
}

/** A member of the wrapper: the store inside it, whose documents are as they are stored. */
export const UNWRAPPED = Symbol("unwrapped");

export class StoredArray {
	readonly traffic: Traffic;
	#scope: number | undefined;

	/** @param folder Its path, with a final slash. */
	constructor(
		readonly store: Store,
		readonly folder: string,
		readonly pipeline: Pipeline,
	) {
		this.traffic = trafficOf(store);
	}

	/** The same for arrays that get the same codes for a key, and so may share them. */
	get scope(): number {
		this.#scope ??= this.traffic.scopeOf(this.store, this.pipeline.fingerprint);
		return this.#scope;
	}
}

/** A store's answer for a chunk or shard, if there is one. */
export function objectIn(bytes: Bytes, { isEmptyMissing }: Layout): Bytes {
	return !bytes || (isEmptyMissing && bytes.length === 0) ? undefined : plainBytes(bytes);
}
