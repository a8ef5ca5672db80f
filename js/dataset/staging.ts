/** Holds back what is stored until all of it is known to be good. */

import type { Store } from "../io/store.ts";
import type { WriteOptions } from "../io/write.ts";
import { Call, refuseInput, TRAFFIC, trafficOf } from "./core.ts";

export class Staging {
	readonly #held = new Map<string, Uint8Array>();
	/** Reads go to the real store, and writes take their turns among its writes. */
	readonly store: Store;

	constructor(readonly real: Store) {
		if (!real.set) refuseInput("the store has no set method");
		const store = {
			get: (key: string, options: unknown) => real.get(key, options),
			set: (key: string, bytes: Uint8Array) => this.#held.set(key, bytes),
			[TRAFFIC]: trafficOf(real),
		};
		this.store = store;
	}

	/** Stores what it holds. It settles only once every `set` that it began has. */
	async flush({ signal, concurrency, onProgress }: WriteOptions = {}): Promise<void> {
		const { real } = this;
		const call = new Call({ signal, concurrency, onProgress }, this.#held.size);
		await call.drain([...this.#held], async ([key, bytes]) => {
			call.check();
			await trafficOf(real).storing(key, () => real.set?.(key, bytes));
			call.finishChunks(1);
		});
		this.#held.clear();
		call.check();
	}
}
