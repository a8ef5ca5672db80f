/** Shard indexes, codes and the absence of keys, with the least recently used dropped first. */

import { CodecError, type ErrorCode, refuseInput } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { Version } from "./traffic.ts";

export interface Cache {
	/** What it holds now. */
	readonly bytes: number;
	clear(): void;
}

export interface CacheOptions {
	/** 256 MiB by default. */
	maxBytes?: number | undefined;
	/** In milliseconds, from an entry's request. There is no limit by default. */
	maxAge?: number | undefined;
}

interface Entry {
	version: Version;
	id: string;
	value: unknown;
	cost: number;
	/** When its request was made. */
	since: number;
}

/** What even the smallest entry counts for, so that their number is bounded too. */
const LEAST_COST = 256;

export class Lru implements Cache {
	readonly #byVersion = new Map<Version, Map<string, Entry>>();
	/** The one used longest ago comes first. */
	readonly #entries = new Set<Entry>();
	#bytes = 0;
	/** Changes with each `clear`, after which the answer to an earlier request is not kept. */
	generation = 0;

	constructor(
		readonly maxBytes: number,
		readonly maxAge: number,
	) {}

	get bytes(): number {
		for (const entry of this.#entries) if (!this.#isGood(entry)) this.#remove(entry);
		return this.#bytes;
	}

	clear(): void {
		this.generation++;
		for (const entry of this.#entries) this.#remove(entry);
	}

	get(version: Version, id: string): unknown {
		const entry = this.#byVersion.get(version)?.get(id);
		if (!entry) return undefined;
		if (!this.#isGood(entry)) return this.#remove(entry);
		this.#entries.delete(entry);
		this.#entries.add(entry);
		return entry.value;
	}

	/** @param make Gives the value, and is not called for one that would not be kept. */
	set(version: Version, id: string, size: number, since: number, make: () => unknown): void {
		const entry: Entry = { version, id, value: undefined, cost: Math.max(size, LEAST_COST), since };
		if (entry.cost > this.maxBytes || !this.#isGood(entry)) return;
		entry.value = make();
		const replaced = this.#byVersion.get(version.hold())?.get(id);
		if (replaced) this.#remove(replaced);
		this.#byVersion.set(version, (this.#byVersion.get(version) ?? new Map()).set(id, entry));
		this.#entries.add(entry);
		this.#bytes += entry.cost;
		for (const oldest of this.#entries) {
			if (this.#bytes <= this.maxBytes) break;
			this.#remove(oldest);
		}
	}

	/** Drops all that it has of one key. */
	drop(version: Version): void {
		for (const entry of this.#byVersion.get(version)?.values() ?? []) this.#remove(entry);
	}

	#isGood({ version, since }: Entry): boolean {
		return !version.isOutdated && Date.now() - since < this.maxAge;
	}

	#remove(entry: Entry): undefined {
		const ofVersion = this.#byVersion.get(entry.version);
		ofVersion?.delete(entry.id);
		if (ofVersion?.size === 0) this.#byVersion.delete(entry.version);
		this.#entries.delete(entry);
		this.#bytes -= entry.cost;
		entry.version.release();
	}
}

/** Makes a cache of decompressed chunks, which reads, wrappers and datasets can share. */
export function createCache(options: CacheOptions = {}): Cache {
	const { maxBytes = 256 * 2 ** 20, maxAge = Infinity, ...others } = Object(options);
	const isValid = [maxBytes, maxAge].every((limit) => typeof limit === "number" && limit >= 0);
	if (isValid && isRecord(options) && Object.keys(others).length === 0)
		return new Lru(maxBytes, maxAge);
	refuseInput("the options are maxBytes and maxAge, each a number, zero or more");
}

export function lruOf(cache: unknown, code: ErrorCode): Lru | undefined {
	if (cache === undefined || cache === false) return undefined;
	if (cache instanceof Lru) return cache;
	throw new CodecError(code, "cache must come from createCache");
}
