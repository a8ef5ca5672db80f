/** A shard: the index of its inner chunks, fetching some of them, and putting one together. */

import { bytesOf, elementCount, plainBytes, stridesOf } from "../base/arrays.ts";
import { CodecError, naming } from "../base/errors.ts";
import { NO_FALLBACKS } from "../compressors/run.ts";
import type { Layout, Shard } from "../layout/types.ts";
import { SHARDING } from "../names.ts";
import { decodeStages, encodeStages } from "../stages/run.ts";
import type { ByteRange, Store } from "./objects.ts";
import { dot } from "./window.ts";

export type Sharded = Layout & { shard: Shard };

export interface Span {
	offset: number;
	length: number;
}

/** Where an inner chunk is in its shard, unless it is left out. */
export type Index = (coords: number[]) => Span | undefined;

/** Both numbers of an index entry, for a chunk that is left out. */
export const OMITTED = 2n ** 64n - 1n;

/** Bytes between two wanted chunks that cost less than another request does. */
const LONGEST_GAP = 8 * 1024;
/** One request's bytes are all in memory at once. */
const LONGEST_REQUEST = 16 * 2 ** 20;

function damaged(reason: string): CodecError {
	const message = `${reason}; the shard is damaged or truncated`;
	return new CodecError("invalid_input", message, { codec: SHARDING });
}

/** The inner chunks along each axis of a shard. */
export function innerGrid({ shard, chunkShape }: Sharded): number[] {
	return shard.shape.map((size, axis) => size / (chunkShape[axis] as number));
}

/** The elements of an index that hold an inner chunk's offset and its length. */
function entryFinder(layout: Sharded): (coords: number[]) => [number, number] {
	const strides = stridesOf([...innerGrid(layout), 2], layout.shard.indexOrder);
	return (coords) => [dot([...coords, 0], strides), dot([...coords, 1], strides)];
}

async function decodeIndex(layout: Sharded, bytes: Uint8Array): Promise<Index> {
	const { indexLength, indexStages } = layout.shard;
	if (bytes.length !== indexLength) {
		throw damaged(`its index has ${bytes.length} bytes, and should have ${indexLength}`);
	}
	const use = (decoded: Uint8Array) => new BigUint64Array(decoded.slice().buffer);
	const decoding = decodeStages(indexStages, bytes, { fallbacks: NO_FALLBACKS, use });
	const entries = await naming("its index", decoding);
	const find = entryFinder(layout);
	// No codec makes a chunk much larger, and a store allocates whatever length it is asked for.
	const longest = 16 * elementCount(layout.chunkShape) + 65_536;
	return (coords) => {
		const [offset, length] = find(coords).map((at) => entries[at]);
		if (offset === OMITTED && length === OMITTED) return undefined;
		const span = { offset: Number(offset), length: Number(length) };
		const isInside = span.offset >= (layout.shard.isIndexAtStart ? indexLength : 0);
		const isPossible = span.length > 0 && span.length <= longest;
		if (isInside && isPossible && Number.isSafeInteger(span.offset + span.length)) return span;
		throw damaged(`its index gives the inner chunk [${coords}] ${length} bytes at ${offset}`);
	};
}

function getRange(store: Store, key: string, range: ByteRange, options: unknown) {
	if (store.getRange) return store.getRange(key, range, options);
	throw new CodecError("invalid_input", "a sharded array needs a store with getRange");
}

/** Undefined if there is no such shard. */
export async function fetchIndex(store: Store, key: string, layout: Sharded, options: unknown) {
	const { isIndexAtStart, indexLength: length } = layout.shard;
	const range = isIndexAtStart ? { offset: 0, length } : { suffixLength: length };
	const bytes = await getRange(store, key, range, options);
	return bytes ? decodeIndex(layout, plainBytes(bytes)) : undefined;
}

export async function fetchSpan(store: Store, key: string, span: Span, options: unknown) {
	const { offset, length } = span;
	const bytes = await getRange(store, key, { offset, length }, options);
	if (bytes?.length === length) return plainBytes(bytes);
	throw damaged(`its index names ${length} bytes at ${offset}, but ${bytes?.length ?? 0} came`);
}

/** Joins the spans of neighbouring chunks into as few requests as is worth it. */
export function joinSpans<Member extends Span>(
	members: Member[],
): (Span & { members: Member[] })[] {
	const requests: (Span & { members: Member[] })[] = [];
	for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
		const { offset, length } = member;
		const last = requests.at(-1);
		const joined = last && Math.max(last.length, offset + length - last.offset);
		if (joined && offset - last.offset - last.length <= LONGEST_GAP && joined <= LONGEST_REQUEST) {
			last.length = joined;
			last.members.push(member);
		} else {
			requests.push({ offset, length, members: [member] });
		}
	}
	return requests;
}

/** Returns a look-up of the inner chunks in a whole shard's bytes. */
export async function openShard(layout: Sharded, bytes: Uint8Array) {
	const { isIndexAtStart, indexLength } = layout.shard;
	const end = isIndexAtStart ? bytes.length : Math.max(0, bytes.length - indexLength);
	const stored = isIndexAtStart ? bytes.subarray(0, indexLength) : bytes.subarray(end);
	const index = await decodeIndex(layout, stored);
	return (coords: number[]) => {
		const span = index(coords);
		if (span && span.offset + span.length > end) throw damaged(`[${coords}] ends after its data`);
		return span && bytes.subarray(span.offset, span.offset + span.length);
	};
}

/** A chunk's place in zarr-python's order: the bits of its coordinates, interleaved. */
function mortonCode(coords: number[], grid: number[]): number {
	let [code, weight] = [0, 1];
	for (let bit = 0; grid.some((size) => size > 2 ** bit); bit++) {
		for (const [axis, coord] of coords.entries()) {
			if ((grid[axis] as number) <= 2 ** bit) continue;
			code += weight * ((coord >> bit) & 1);
			weight *= 2;
		}
	}
	return code;
}

export interface InnerChunk {
	coords: number[];
	bytes: Uint8Array;
}

/** Lays inner chunks out as zarr-python does, which keeps neighbours close together. */
export async function assembleShard(layout: Sharded, chunks: InnerChunk[]): Promise<Uint8Array> {
	const { isIndexAtStart, indexLength, indexStages } = layout.shard;
	const grid = innerGrid(layout);
	const ordered = chunks
		.map((chunk) => ({ ...chunk, place: mortonCode(chunk.coords, grid) }))
		.sort((a, b) => a.place - b.place);
	const shard = new Uint8Array(chunks.reduce((sum, { bytes }) => sum + bytes.length, indexLength));
	const entries = new BigUint64Array(2 * elementCount(grid)).fill(OMITTED);
	const find = entryFinder(layout);
	let offset = isIndexAtStart ? indexLength : 0;
	for (const { coords, bytes } of ordered) {
		const [offsetAt, lengthAt] = find(coords);
		[entries[offsetAt], entries[lengthAt]] = [BigInt(offset), BigInt(bytes.length)];
		shard.set(bytes, offset);
		offset += bytes.length;
	}
	const index = await encodeStages(indexStages, bytesOf(entries, "the index"), NO_FALLBACKS);
	shard.set(index, isIndexAtStart ? 0 : offset);
	return shard;
}
