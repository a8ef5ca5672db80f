/** Two ways for a read to ask for less: a shard in one request, and only parts of a large chunk. */

import { elementCount, plainBytes } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import type { Span } from "../base/types.ts";
import { headLength, mayNeedLittle, planParts } from "../pipeline/parts.ts";
import type { Piece } from "../pipeline/pieces.ts";
import { openShard } from "../pipeline/shard.ts";
import { closeFlight } from "./deliver.ts";
import type { Asking, ChunkFlight, Fetch, Loading, Need, Shortcut } from "./flight.ts";
import { fetchChunk, keepIndex } from "./ranges.ts";
import type { Bytes } from "./store.ts";

/** A request's bytes are all in memory at once, so a larger shard comes by ranges. */
const LARGEST_WHOLE_SHARD = 256 * 2 ** 20;

const fetchWholeShard: Fetch = async ({ loading, key, version, request }) => {
	const { store, pipeline } = loading.array;
	const keep = keepIndex(loading, version, request);
	const bytes = await store.get(key, request.options);
	const shard = bytes && (await openShard(pipeline, plainBytes(bytes)));
	keep(shard?.index);
	return ({ coords }) => (shard ? (shard.chunkAt(coords) ?? "omitted") : "unwritten");
};

/** The bytes on each side of a chunk's end that are asked for, to see that it ends there. */
const MARGIN = 16;

/**
 * Whether the answer for both margins shows that the needed bytes are all stored. `FileSystemStore`
 * pads a range with zeros, so there only a byte that is not zero shows it.
 *
 * @param skipped The bytes of the answer that come before the last one needed.
 */
function endsAsItShould(answer: Uint8Array, skipped: number): boolean {
	const last = answer.findLastIndex((byte) => byte !== 0);
	return answer.length === MARGIN || (last >= Math.max(0, skipped) && last < MARGIN);
}

/** Bytes that stand for the chunk in the cells that are needed, or null if it must be fetched whole. */
async function gatherParts({ loading, key, version, request, flights }: Asking) {
	const { store, pipeline } = loading.array;
	const flight = flights[0] as ChunkFlight;
	const ask = async ({ offset, length }: Span) =>
		store.getRange?.(key, { offset, length }, request.options);

	// Even where there is no head, the pause lets calls that were made together join.
	let head: Bytes = await Promise.resolve(new Uint8Array());
	for (let asked = 0; head && headLength(pipeline.layout, head) > asked; ) {
		asked = headLength(pipeline.layout, head);
		head = await ask({ offset: 0, length: asked });
		if (head && head.length > asked) return null;
	}
	if (!head) return undefined;
	const windows = flight.waiters.map(({ need }) => need.window);
	const parts = await planParts(pipeline, windows, head);
	const hasGrown = flight.waiters.length > windows.length;
	if (!parts || hasGrown || flight.waiters.some((waiter) => waiter.loading.cache)) return null;
	closeFlight(version, flight);

	const { length, spans, requests, bytes } = parts;
	const margins = { offset: length - MARGIN, length: 2 * MARGIN, members: [] };
	const needed = spans.reduce((most, span) => Math.max(most, span.offset + span.length), 0);
	let outcome: Uint8Array | undefined | null = bytes;
	async function gather(span: (typeof requests)[number]): Promise<void> {
		if (!outcome) return;
		const answer = await ask(span).catch(() => null);
		if (!answer) outcome = answer;
		else if (span === margins) {
			if (!endsAsItShould(answer, needed - 1 - span.offset)) outcome = null;
		} else if (answer.length !== span.length) outcome = null;
		else {
			for (const { offset, length, place = offset } of span.members) {
				const start = offset - span.offset;
				bytes.set(answer.subarray(start, start + length), place);
			}
		}
	}
	// A host that ignores ranges must show that before it is asked for many.
	const isUntried = head.length === 0 && requests.length > 1;
	if (isUntried) await gather(margins);
	await loading.call.inSpareLanes(isUntried ? requests : [margins, ...requests], gather);
	flight.isPartial = Boolean(outcome);
	return outcome;
}

/** Whatever goes wrong with ranges, such as a host that ignores them, the whole chunk settles it. */
const fetchParts: Fetch = async (asking) => {
	const bytes = await gatherParts(asking).catch(() => null);
	if (bytes !== null) return () => bytes ?? "unwritten";
	asking.request.options.signal?.throwIfAborted();
	return fetchChunk(asking);
};

/** @param object The piece of the chunk or shard that the needs come from. */
export function shortcutFor({ array, cache }: Loading, object: Piece): Shortcut {
	const { pipeline, store } = array;
	const { shape, chunkShape, shard, storedType } = pipeline.layout;
	return (needs: Need[]) => {
		if (!shard) {
			const windows = needs.map(({ window }) => window);
			return !cache && store.getRange && mayNeedLittle(pipeline, windows) ? fetchParts : undefined;
		}
		const inside = shard.grid.map((count, axis) => {
			const room = (shape[axis] as number) - (object.corner[axis] as number);
			return Math.min(count, Math.ceil(room / (chunkShape[axis] as number)));
		});
		const fits = elementCount(shard.shape) * sizeOf(storedType) <= LARGEST_WHOLE_SHARD;
		return fits && needs.length === elementCount(inside) ? fetchWholeShard : undefined;
	};
}
