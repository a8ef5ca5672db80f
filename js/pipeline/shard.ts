/** A shard: the index of its inner chunks, taking one apart, and putting one together. */

import { allocating, bytesOf, dot, elementCount, stridesOf } from "../base/arrays.ts";
import { CodecError, naming } from "../base/errors.ts";
import type { Span } from "../base/types.ts";
import { MAX_CHUNK_BYTES, refuseConfig } from "../codecs/codec.ts";
import { SHARDING } from "../codecs/names.ts";
import type { Shard } from "../metadata/types.ts";
import type { Pipeline } from "./pipeline.ts";
import { decodeSteps, encodeSteps } from "./steps.ts";

/** Both numbers of an index entry, for a chunk that is left out. */
export const OMITTED = 2n ** 64n - 1n;

export function damagedShard(reason: string): CodecError {
	const message = `${reason}; the shard is damaged or truncated`;
	return new CodecError("invalid_input", message, { codec: SHARDING });
}

/** A store allocates whatever length it is asked for, and Node's may end the program over it. */
export function indexLength({ index, grid }: Shard): number {
	const length = index.storedLength;
	if (length === undefined || index.elementCodecs.length > 0) {
		refuseConfig(SHARDING, "index_codecs must keep the index's numbers, and give it a fixed size");
	}
	if (length <= MAX_CHUNK_BYTES) return length;
	const size = `${elementCount(grid)} inner chunks have an index of ${length} bytes`;
	refuseConfig(SHARDING, `${size}; the limit is ${MAX_CHUNK_BYTES}`);
}

export class ShardIndex {
	readonly #shard: Shard;
	readonly #strides: number[];
	/** The most bytes that a stored inner chunk can have. */
	readonly #longest: number;

	constructor(
		{ layout }: Pipeline,
		readonly entries: BigUint64Array,
	) {
		this.#shard = layout.shard as Shard;
		this.#strides = stridesOf([...this.#shard.grid, 2], this.#shard.index.order);
		const generous = Math.max(layout.storedLimit, 16 * elementCount(layout.chunkShape) + 65_536);
		this.#longest = Math.min(generous, MAX_CHUNK_BYTES);
	}

	static async decode(pipeline: Pipeline, bytes: Uint8Array): Promise<ShardIndex> {
		const shard = pipeline.layout.shard as Shard;
		if (bytes.length !== indexLength(shard)) {
			const sizes = `${bytes.length} bytes, and should have ${indexLength(shard)}`;
			throw damagedShard(`its index has ${sizes}`);
		}
		const decoding = decodeSteps(shard.index.steps, bytes, pipeline, (codes) => codes.slice());
		const { buffer } = (await naming("its index", decoding)) as Uint8Array;
		return new ShardIndex(pipeline, new BigUint64Array(buffer));
	}

	/** The elements that hold an inner chunk's offset and its length. */
	#places(coords: number[]): [number, number] {
		const first = dot(coords, this.#strides);
		return [first, first + (this.#strides.at(-1) as number)];
	}

	/** Where an inner chunk is in its shard, unless it is left out. */
	spanOf(coords: number[]): Span | undefined {
		const [offset, length] = this.#places(coords).map((at) => this.entries[at]);
		if (offset === OMITTED && length === OMITTED) return undefined;
		const span = { offset: Number(offset), length: Number(length) };
		const isInside = span.offset >= (this.#shard.isIndexAtStart ? indexLength(this.#shard) : 0);
		const isPossible = span.length > 0 && span.length <= this.#longest;
		if (isInside && isPossible && Number.isSafeInteger(span.offset + span.length)) return span;
		throw damagedShard(`its index gives the inner chunk [${coords}] ${length} bytes at ${offset}`);
	}

	set(coords: number[], { offset, length }: Span): void {
		const [offsetAt, lengthAt] = this.#places(coords);
		[this.entries[offsetAt], this.entries[lengthAt]] = [BigInt(offset), BigInt(length)];
	}
}

/** A whole shard's index, and a look-up of its inner chunks' bytes. */
export async function openShard(pipeline: Pipeline, bytes: Uint8Array) {
	const shard = pipeline.layout.shard as Shard;
	const length = indexLength(shard);
	const end = shard.isIndexAtStart ? bytes.length : Math.max(0, bytes.length - length);
	const stored = shard.isIndexAtStart ? bytes.subarray(0, length) : bytes.subarray(end);
	const index = await ShardIndex.decode(pipeline, stored);
	function chunkAt(coords: number[]): Uint8Array | undefined {
		const span = index.spanOf(coords);
		if (span && span.offset + span.length > end) {
			throw damagedShard(`[${coords}] ends after its data`);
		}
		return span && bytes.subarray(span.offset, span.offset + span.length);
	}
	return { index, chunkAt };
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
export async function assembleShard(pipeline: Pipeline, chunks: InnerChunk[]): Promise<Uint8Array> {
	const shard = pipeline.layout.shard as Shard;
	const ordered = chunks
		.map((chunk) => ({ ...chunk, place: mortonCode(chunk.coords, shard.grid) }))
		.sort((a, b) => a.place - b.place);
	const length = chunks.reduce((sum, { bytes }) => sum + bytes.length, indexLength(shard));
	const [stored, entries] = allocating(shard.shape, () => [
		new Uint8Array(length),
		new BigUint64Array(2 * elementCount(shard.grid)).fill(OMITTED),
	]);
	const index = new ShardIndex(pipeline, entries);
	let offset = shard.isIndexAtStart ? indexLength(shard) : 0;
	for (const { coords, bytes } of ordered) {
		index.set(coords, { offset, length: bytes.length });
		stored.set(bytes, offset);
		offset += bytes.length;
	}
	const encoded = await encodeSteps(
		shard.index.steps,
		bytesOf(entries, "the index"),
		pipeline.others,
	);
	stored.set(encoded, shard.isIndexAtStart ? 0 : offset);
	return stored;
}
