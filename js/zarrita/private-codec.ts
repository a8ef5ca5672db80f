/** The codec of corrected metadata. It gives zarrita's pipeline what the layout says. */

import { bytesOf, checkChunk } from "../base/arrays.ts";
import { CodecError, type ErrorCode } from "../base/errors.ts";
import type { Chunk } from "../base/types.ts";
import { chainOf } from "../io/chains.ts";
import { wholeChunk } from "../io/get-chunk.ts";
import { chunkIn } from "../io/objects.ts";
import { OMITTED } from "../io/shard.ts";
import type { Layout } from "../layout/types.ts";
import { SHARDING } from "../names.ts";
import { encodeStages } from "../stages/run.ts";
import { type CodecMeta, ElementCodec, refuseOldZarrita } from "./codecs.ts";
import { mayChangeCodes, withNote } from "./keep-codes.ts";
import { registeredFallbacks } from "./registration.ts";

export interface PrivateSettings {
	/** For wrappers, which work everything out afresh from it. */
	source?: object;
	layout?: Layout;
	refusal?: { code: ErrorCode; message: string } | undefined;
	/** In a shard's index: zarrita would fill an omitted chunk with the wrong value. */
	refusesOmitted?: boolean;
}

export function omittedRefusal(): CodecError {
	return new CodecError(
		"invalid_config",
		"a shard omits an inner chunk that zarrita would fill with another value than Python does; " +
			`open the store through withScaleOffset, or rewrite the array with its codecs inside ${SHARDING}`,
		{ codec: SHARDING },
	);
}

/** Refuses an omitted chunk when it is looked up, so that the others of its shard still read. */
const indexGuard = {
	kind: "array_to_array",
	encode: (chunk: Chunk) => chunk,
	decode: (chunk: Chunk<BigUint64Array>) => ({
		...chunk,
		data: new Proxy(chunk.data, {
			get(entries, at) {
				if (Reflect.get(entries, at) === OMITTED) throw omittedRefusal();
				return Reflect.get(entries, at);
			},
		}),
	}),
};

function readOnly(advice: string): CodecError {
	const reason = "packing it again could change cells that were not written";
	return new CodecError(
		"invalid_config",
		`this array is read-only to zarr.set, because ${reason}; ${advice}`,
	);
}

/** Takes a chunk all the way between its values and its stored bytes. */
function wholePipeline(layout: Layout) {
	const chain = chainOf(layout);
	const needsNote = mayChangeCodes(layout);
	// zarrita's transposition cannot recognise an order in which two strides are equal.
	const { order, chunkShape } = layout;
	const isReordered = order.some((axis, at) => axis !== at) && chunkShape.slice(0, -1).includes(1);
	return {
		kind: "array_to_bytes",
		decode: (bytes: Uint8Array) => wholeChunk(layout, chunkIn(bytes) ?? layout.fill),
		async encode(chunk: Chunk) {
			if (isReordered && chain.summary.mayDrift) throw readOnly("use write");
			const values = checkChunk(chunk, chain.summary.decoded).data;
			const codes = chain.array("encode", values);
			const bytes = await encodeStages(
				layout.stages,
				bytesOf(codes, "the chunk"),
				registeredFallbacks(),
			);
			return needsNote ? withNote(bytes, { layout, values, codes }) : bytes;
		},
	};
}

/** Takes a chunk between its values and its codes, and leaves the rest to codecs of others. */
function elementsAlone(layout: Layout, meta: CodecMeta) {
	const codec = new ElementCodec(layout.elementCodecs, meta);
	if (!chainOf(layout).summary.mayDrift) return codec;
	const refusal = readOnly(`${layout.foreign?.[0]?.name} hides their stored values`);
	return Object.assign(codec, { encode: () => Promise.reject(refusal) });
}

export function createPrivateCodec(
	{ layout, refusal, refusesOmitted }: PrivateSettings,
	meta: CodecMeta,
) {
	refuseOldZarrita(meta);
	if (refusesOmitted) return indexGuard;
	if (refusal) throw new CodecError(refusal.code, refusal.message);
	if (layout) return layout.foreign ? elementsAlone(layout, meta) : wholePipeline(layout);
	throw new CodecError(
		"invalid_config",
		"this array is one of a large consolidated group, and is worked out when zarrita opens it. " +
			"That takes zarrita 0.7.1 or later, and a store that passes on its inner store's " +
			"arrayExtensions; or put withScaleOffset outermost",
	);
}
