/**
 * Correcting either of `.zarray` and `.zattrs` can take both, and zarrita asks for one right after
 * the other. The first request leaves what it fetched here for the second, once. Nothing is cached
 * beyond that, so opening an array again sees the store as it is then.
 */

import { splitKey } from "./documents.ts";

export type Fetched = Map<string, Uint8Array | undefined>;

/** A second request that takes longer than this belongs to another opening. */
const FRESH_MS = 1000;

export class Siblings {
	/** By the key that is expected next, oldest first. `owed` counts concurrent openings. */
	readonly #waiting = new Map<string, { fetched: Fetched; owed: number; since: number }>();

	/** What the request for the sibling of `key` fetched, if that was just now. */
	take(key: string): Fetched | undefined {
		for (const [expected, { since }] of this.#waiting) {
			if (Date.now() - since <= FRESH_MS) break;
			this.#waiting.delete(expected);
		}
		const entry = this.#waiting.get(key);
		if (entry && --entry.owed === 0) this.#waiting.delete(key);
		return entry?.fetched;
	}

	leave(key: string, fetched: Fetched): void {
		const [folder, file] = splitKey(key);
		if (file !== ".zarray" && file !== ".zattrs") return;
		const expected = folder + (file === ".zarray" ? ".zattrs" : ".zarray");
		const owed = (this.#waiting.get(expected)?.owed ?? 0) + 1;
		this.#waiting.delete(expected);
		this.#waiting.set(expected, { fetched, owed, since: Date.now() });
	}

	clear(): void {
		this.#waiting.clear();
	}
}
