/**
 * A shard omits the inner chunks that equal its fill value. Where our codecs stood outside the
 * shard, that is the encoded fill value, which need not decode to the array's own. zarrita would
 * read the array's own, as it must for a missing shard.
 *
 * So the index of such a shard is decoded to point omitted chunks far past its end. The wrapper
 * refuses that range, and an array extension turns the refusal into the right chunk. If the
 * extension is lost, as behind a hand-written store, the refusal stands.
 */

import { elementCount, nativeConstructor } from "../arrays.ts";
import { Chain, type CodecSpec } from "../core/chain.ts";
import { CodecError } from "../errors.ts";
import { CAST_VALUE, PRIVATE, SHARDING } from "../names.ts";
import type { Chunk, Scalar } from "../types.ts";
import { scalarOf } from "./fill-value.ts";
import { type JsonObject, quoteScalars } from "./json.ts";

const OMITTED_IN_INDEX = String(2n ** 64n - 1n);
const FAR_OFFSET = 2 ** 50;
/** Where a corrected array's metadata holds the value of its omitted chunks. */
const VALUE = `${PRIVATE}omitted`;

/** Undefined if the shard's type cannot hold the fill value that it is given. */
function fillDecoded(array: JsonObject, codecs: CodecSpec[]): Scalar | undefined {
	let [dataType, fill] = [array.data_type, array.fill_value];
	try {
		// One codec at a time, as Python does: after the legacy filter, the next encodes it as it is.
		for (const codec of codecs) {
			const { encoded, encodedFill } = new Chain(dataType, [codec], fill).summary;
			[dataType, fill] = [encoded.name, encodedFill];
		}
		return new Chain(array.data_type, codecs).scalar("decode", fill as Scalar);
	} catch (error) {
		if ((error as CodecError).code === "wasm_unavailable") throw error;
		return undefined;
	}
}

/** @param moved The codecs that stood before `shard`. */
export function markOmittedChunks(array: JsonObject, shard: JsonObject, moved: CodecSpec[]): void {
	if (moved.length === 0 || array.fill_value == null || !Array.isArray(shard.index_codecs)) return;
	const value = fillDecoded(array, moved);
	if (value !== undefined && Object.is(value, scalarOf(array.data_type, array.fill_value))) return;
	const scalar_map = { decode: [[OMITTED_IN_INDEX, FAR_OFFSET]] };
	shard.index_codecs.unshift({
		name: CAST_VALUE,
		configuration: { data_type: "uint64", scalar_map },
	});
	array[VALUE] = quoteScalars(value);
}

/** Takes the value of omitted chunks through a codec that was put before all others. */
export function unpackOmittedChunks(array: JsonObject, codec: CodecSpec): void {
	if (array[VALUE] === undefined) return;
	const chain = new Chain(array.data_type, [codec]);
	const stored = scalarOf(chain.summary.encoded.name, array[VALUE]) as Scalar;
	array[VALUE] = quoteScalars(chain.scalar("decode", stored));
}

export function omittedValue(array: JsonObject): Scalar | undefined {
	return array[VALUE] === undefined ? undefined : scalarOf(array.data_type, array[VALUE]);
}

const refusals = new WeakSet<object>();

export function refuseOmittedChunk(key: string, range: unknown): void {
	if (Object(range).offset !== FAR_OFFSET) return;
	const refusal = new CodecError(
		"invalid_config",
		`${key} omits an inner chunk that zarrita would fill with another value than Python does; ` +
			`rewrite the array with its codecs inside ${SHARDING}`,
		{ codec: SHARDING },
	);
	refusals.add(refusal);
	throw refusal;
}

/** The part of a zarrita array that is used here. */
export interface ShardedArray {
	path: string;
	dtype: string;
	chunks: number[];
	getChunk(...args: unknown[]): Promise<Chunk>;
}

export function supplyOmittedChunks(array: ShardedArray, value: Scalar): void {
	const getChunk = array.getChunk.bind(array);
	array.getChunk = (...args) =>
		getChunk(...args).catch((error) => {
			if (!refusals.has(error)) throw error;
			const shape = array.chunks;
			const data = new (nativeConstructor(array.dtype))(elementCount(shape));
			data.fill(value as never);
			return { data, shape, stride: shape.map((_, axis) => elementCount(shape.slice(axis + 1))) };
		});
}
