/**
 * Serves a call's needs from one stored chunk or shard. Each is served from the cache, or by a
 * request that is under way, or by a new one, in that order.
 */

import { unlessAborted } from "../base/abort.ts";
import { type CodecError, within } from "../base/errors.ts";
import type { Span } from "../base/types.ts";
import type { Content } from "../pipeline/pipeline.ts";
import { enclosing, joinSpans } from "../pipeline/plan.ts";
import { deliver, failFlight } from "./deliver.ts";
import {
	type ChunkFlight,
	type Fetch,
	type Loading,
	type Need,
	SharedRequest,
	type Shortcut,
} from "./flight.ts";
import { fetchChunk, fetchSpan, findIndex } from "./ranges.ts";
import { Version } from "./traffic.ts";

/** One go at an object's needs, within one version of it. */
class Attempt {
	/** The needs that take another go. */
	readonly #left: Need[] = [];
	readonly #waits: Promise<void>[] = [];

	constructor(
		readonly loading: Loading,
		readonly key: string,
		readonly version: Version,
		readonly isFirst: boolean,
	) {}

	/** Resolves to the needs that are left. */
	async run(needs: Need[], shortcut?: Shortcut): Promise<Need[]> {
		const unserved = this.#unserved(needs);
		const { shard } = this.loading.array.pipeline.layout;
		const fetch = shortcut?.(unserved) ?? (shard ? undefined : fetchChunk);
		if (unserved.length > 0)
			await (fetch ? this.#request(unserved, fetch) : this.#fromShard(unserved));
		await Promise.all(this.#waits);
		return this.#left;
	}

	#idOf({ coords }: Need): string {
		return `${this.loading.array.scope} ${coords}`;
	}

	#named({ coords }: Need, error: unknown): unknown {
		if (!this.loading.array.pipeline.layout.shard) return within(`chunk "${this.key}"`, error);
		return within(`shard "${this.key}"`, within(`inner chunk [${coords}]`, error));
	}

	#naming<T>(need: Need, work: () => T): T {
		try {
			return work();
		} catch (error) {
			throw this.#named(need, error);
		}
	}

	#serve(need: Need, codes: Content): void {
		this.#naming(need, () => this.loading.array.pipeline.place(codes, need.window, need.sink));
		this.loading.call.finishChunks(1);
	}

	/** Serves or joins what it can, and returns the rest. */
	#unserved(needs: Need[]): Need[] {
		const { cache, requestOptions = {} } = this.loading;
		// Headers and the like are for a request of their own.
		const mayJoin = Object.keys(requestOptions).every((name) => name === "signal");
		return needs.filter((need) => {
			const id = this.#idOf(need);
			const kept = cache?.get(this.version, id) as Content | undefined;
			const flight = this.version.chunks.get(id);
			if (kept) this.#serve(need, kept);
			else if (mayJoin && flight?.request.isWanted) this.#wait(flight, need);
			else return true;
			return false;
		});
	}

	#wait(flight: ChunkFlight, need: Need): void {
		const { loading } = this;
		const { call, cache } = loading;
		flight.request.join(call);
		const served = new Promise<void>((resolve, reject) => {
			flight.waiters.push({ loading, need, generation: cache?.generation, resolve, reject });
		});
		const afterFailure = (error: unknown) => {
			call.check();
			if (!this.#deservesAnother(flight, error)) throw this.#named(need, error);
			this.#left.push(need);
		};
		this.#waits.push(served.then(() => call.finishChunks(1), afterFailure).catch(call.fail));
	}

	/** Whether a failure came from one of our writes, from another call, or from an old index. */
	#deservesAnother({ request, waiters, keptSince }: ChunkFlight, error: unknown): boolean {
		const { pool, indexes } = this.loading;
		if (this.version.isOutdated || request.options.signal?.aborted) return true;
		if ((error as CodecError)?.code === "worker_failed") return waiters[0]?.loading.pool !== pool;
		if (keptSince === undefined || !this.isFirst) return false;
		indexes?.drop(this.version);
		return true;
	}

	/** Makes one request for those needs that nothing else serves by the time that it may. */
	#request(needs: Need[], fetch: Fetch, keptSince?: number): Promise<void> {
		const { key, version, loading } = this;
		const { call, requestOptions } = loading;
		return call.limited(async () => {
			const wanted = this.#unserved(needs);
			if (wanted.length === 0) return;
			const request = new SharedRequest(call, requestOptions, requestOptions !== undefined);
			const flights = wanted.map((need) => {
				const flight: ChunkFlight = {
					id: this.#idOf(need),
					request,
					waiters: [],
					keptSince,
					need,
				};
				version.chunks.set(flight.id, flight);
				this.#wait(flight, need);
				return flight;
			});
			const asking = { loading, key, version, request, flights };
			try {
				const lookUp = await unlessAborted(fetch(asking), request.options.signal);
				if (version.isOutdated) throw new Error("the answer may be half of a write");
				await deliver(asking, lookUp);
			} catch (error) {
				for (const flight of flights) failFlight(version, flight, error);
			}
			request.end();
		});
	}

	async #fromShard(needs: Need[]): Promise<void> {
		const { key, version, loading } = this;
		const finding = loading.call.limited(() => findIndex(loading, key, version));
		const found = await finding.catch((error) => {
			if (!version.isOutdated) throw within(`shard "${key}"`, error);
		});
		const spans = new Map<Need, Span>();
		for (const need of needs) {
			if (!found || version.isOutdated) this.#left.push(need);
			else {
				const span = this.#naming(need, () => found.index?.spanOf(need.coords));
				if (span) spans.set(need, span);
				else this.#serve(need, found.index ? "omitted" : "unwritten");
			}
		}

		const fetch: Fetch = async ({ flights, request }) => {
			const span = enclosing(flights.map(({ need }) => spans.get(need) as Span));
			const bytes = await fetchSpan(loading.array.store, key, span, request.options);
			return (need) => {
				const { offset, length } = spans.get(need) as Span;
				return bytes.subarray(offset - span.offset, offset - span.offset + length);
			};
		};
		const requests = joinSpans(Array.from(spans, ([need, span]) => ({ ...span, need })));
		await Promise.all(
			requests.map(({ members }) =>
				this.#request(
					members.map(({ need }) => need),
					fetch,
					found?.keptSince,
				),
			),
		);
	}
}

/** A read goes ahead of our writes, and takes a turn among them only if one got in its way. */
export async function loadObject(
	loading: Loading,
	key: string,
	needs: Need[],
	shortcut?: Shortcut,
): Promise<void> {
	const { array, call } = loading;
	let [left, version] = [needs, undefined as Version | undefined];
	for (let isFirst = true; left.length > 0 && !version?.isOutdated; isFirst = false) {
		version = array.traffic.hold(key);
		try {
			if (!version.isOutdated)
				left = await new Attempt(loading, key, version, isFirst).run(left, shortcut);
		} finally {
			version.release();
		}
		call.check();
	}
	if (left.length === 0) return;
	const turn = array.traffic.queue(key);
	try {
		await call.unlessFailed(turn.ready);
		// A version that nobody else knows: nothing outdates it, so nothing of it may be kept.
		const alone = { ...loading, cache: undefined, indexes: undefined };
		await call.unlessFailed(new Attempt(alone, key, new Version(), false).run(left, shortcut));
	} finally {
		turn.leave();
	}
}
