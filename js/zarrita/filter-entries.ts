/**
 * The registry's entries for filters, checksums and compressors. Each lowers its own codec to
 * stages, with what the list around it shows: the length of a chunk, and its byte order.
 */

import {
	aligned,
	bytesOf,
	elementCount,
	Float16,
	nativeConstructor,
	plainBytes,
} from "../base/arrays.ts";
import { type Elements, elementsOf, isNumeric, sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import type { Chunk, DataType } from "../base/types.ts";
import type { Loader } from "../compressors/run.ts";
import { carrierOf } from "../io/chains.ts";
import { codecsOf, settingsOf } from "../layout/codec-list.ts";
import {
	CHECKSUM_LENGTH,
	declaredTypes,
	isByteCodec,
	isOwnCodec,
	Lowering,
} from "../layout/lower.ts";
import { orderOf } from "../layout/pipeline.ts";
import type { Stage } from "../layout/types.ts";
import { BYTES, isPackingCodec, shortName } from "../names.ts";
import { checkWholeElements } from "../stages/reorder.ts";
import { decodeStages, encodeStages, runFilter } from "../stages/run.ts";
import type { CodecSpec } from "../wasm/chain.ts";
import { type CodecMeta, showingType, truthOf } from "./codecs.ts";
import { mayBeV2 } from "./rewritten-filter.ts";

type Filter = Exclude<Stage, { kind: "compressor" }>;

/** Where a codec stands in zarrita's list, and how the list stores its elements. */
function surroundings(codec: CodecSpec, { codecs = [] }: CodecMeta) {
	const list = codecs.filter((each) => typeof each?.name === "string");
	const position = list.findIndex(
		({ name, configuration }) => name === codec.name && configuration === codec.configuration,
	);
	const bytes = list.find(({ name }) => name === BYTES);
	const isBig = settingsOf(bytes).endian === "big";
	// The filters of a big-endian v2 array say so too.
	const saysBig = list.some((each) => elementsOf(declaredTypes(each).from)?.isBig);
	const isV2 = mayBeV2(list) && (!bytes || saysBig);
	return { before: list.slice(0, Math.max(position, 0)), isListed: position >= 0, isBig, isV2 };
}

/** Where `elementsize` means the type's width, gives it that of fixed-length text. */
function withTextWidth(codec: CodecSpec, dataType: string): CodecSpec {
	const [, kind, characters] = /^v2:([SU])(\d+)$/.exec(dataType) ?? [];
	const settings = settingsOf(codec);
	if (!kind || shortName(codec.name) !== "shuffle" || Number(settings.elementsize) !== 0)
		return codec;
	const elementsize = Number(characters) * (kind === "U" ? 4 : 1);
	return { ...codec, configuration: { ...settings, elementsize } };
}

/** A codec that zarrita runs on bytes. That is also any filter after one, to keep their order. */
function onBytes(codec: CodecSpec, meta: CodecMeta, earlier: Loader | undefined) {
	const { before, isListed, isV2 } = surroundings(codec, meta);
	// zarrita before 0.7 spells it `data_type`.
	const shown = meta.dataType ?? Reflect.get(meta, "data_type");
	const isKnown = isListed && isNumeric(shown) && meta.shape && before.every(isOwnCodec);
	const elements: Elements = { dataType: isNumeric(shown) ? shown : "uint8", isBig: false };
	const isUnsized = shortName(codec.name) === "shuffle" && settingsOf(codec).elementsize == null;
	if (isUnsized && isListed && mayBeV2(meta.codecs ?? []) && sizeOf(elements.dataType) !== 4) {
		throw new CodecError(
			"invalid_config",
			"shuffle has no elementsize, which means 4 in v2 and the type's width in v3, and zarrita " +
				"hides the format; set elementsize, or open the store through withScaleOffset",
			{ codec: codec.name },
		);
	}
	const lowering = new Lowering(
		elements,
		isKnown ? elementCount(meta.shape ?? []) : undefined,
		isV2,
	);
	const first = before.findIndex(isByteCodec);
	// In v3, zarrita has run every filter on elements already, wherever the list has it.
	for (const each of first < 0 ? [] : before.slice(first)) {
		if (isV2 ? each.name !== BYTES : isByteCodec(each)) lowering.add(each);
	}
	// Dropping the earlier stages leaves what they did to the length.
	lowering.finish().length = 0;
	lowering.add(withTextWidth(codec, shown));
	const stages = lowering.finish();

	const fallbacks = { entry: () => earlier, isPreferred: () => false };
	const [only] = stages;
	const growth =
		only?.kind === "checksum" ? CHECKSUM_LENGTH : only?.kind === "shuffle" ? 0 : undefined;
	return {
		kind: "bytes_to_bytes",
		encode: (bytes: Uint8Array) => encodeStages(stages, plainBytes(bytes), fallbacks),
		decode(bytes: Uint8Array) {
			const isFresh = only?.kind === "shuffle";
			const use = (decoded: Uint8Array) => (isFresh ? decoded : decoded.slice());
			return decodeStages(stages, plainBytes(bytes), { fallbacks, use });
		},
		...(growth !== undefined && { computeEncodedSize: (length: number) => length + growth }),
	};
}

/** A filter that zarrita runs on elements. */
function onElements(codec: CodecSpec, meta: CodecMeta, earlier: Loader | undefined) {
	const { before, isBig, isV2 } = surroundings(codec, meta);
	// zarrita before 0.7 spells it `data_type`, and can run a filter that keeps the type.
	const dataType: DataType = Reflect.get(meta, "data_type") ?? truthOf(meta).dataType;
	if (!/int|float/.test(dataType)) {
		const message = `${codec.name} cannot compute in ${dataType}`;
		throw new CodecError("unsupported_data_type", message, { codec: codec.name });
	}
	// zarrita stores every type in the one byte order, so a filter that changes it undoes that.
	const asStored = (type: DataType) => ({
		dataType: type,
		isBig: isV2 && isBig && sizeOf(type) > 1,
	});
	// zarrita drops a legacy filter's byte order, and hands on its values. This filter names the order.
	const followsLegacy = isV2 && isPackingCodec(before.at(-1)?.name);
	const named = followsLegacy ? elementsOf(declaredTypes(codec).from) : undefined;
	const lowering = new Lowering(
		named?.dataType === dataType ? named : asStored(dataType),
		undefined,
		isV2,
	);
	lowering.add(codec);
	const result = lowering.elements;
	lowering.elements = { ...result, isBig: result.isBig !== asStored(result.dataType).isBig };
	const stages = lowering.finish() as Filter[];
	const keepsType = result.dataType === dataType;
	const encodedMeta = keepsType ? meta : showingType(meta, result.dataType);

	function run(direction: "encode" | "decode", chunk: Chunk): Chunk {
		const ordered = direction === "encode" ? stages : stages.toReversed();
		const given = bytesOf(chunk.data, "the chunk");
		const bytes = ordered.reduce((each, stage) => runFilter(direction, stage, each), given);
		const shown = ((direction === "encode" ? encodedMeta : meta).dataType as DataType) ?? dataType;
		const Result = (Float16 && nativeConstructor(shown)) || carrierOf(shown);
		checkWholeElements(bytes.length, Result.BYTES_PER_ELEMENT, codec.name);
		return { ...chunk, data: aligned(Result, bytes) };
	}

	/** zarrita's own delta needs no WebAssembly, and is right where the type stays the same. */
	function decode(chunk: Chunk): Chunk | Promise<Chunk> {
		if (shortName(codec.name) === "bitround") return chunk;
		try {
			return run("decode", chunk);
		} catch (error) {
			const isPlain = keepsType && stages.length === 1 && earlier;
			if (!isPlain || (error as CodecError).code !== "wasm_unavailable") throw error;
			return (async () => {
				const other = (await earlier()).fromConfig(codec.configuration, meta);
				return (other as { decode(chunk: Chunk): Chunk }).decode(chunk);
			})();
		}
	}
	return {
		kind: "array_to_array",
		encode: (chunk: Chunk) => run("encode", chunk),
		decode,
		getEncodedMeta: () => encodedMeta,
	};
}

export function createFilterEntry(codec: CodecSpec, meta: CodecMeta, earlier: Loader | undefined) {
	const { before, isV2 } = surroundings(codec, meta);
	if (isByteCodec(codec) || (isV2 && before.some(isByteCodec)))
		return onBytes(codec, meta, earlier);
	// For its refusal of a transposition after a delta.
	if (shortName(codec.name) === "delta")
		orderOf(codecsOf(meta.codecs ?? []), meta.shape?.length ?? 0);
	return onElements(codec, meta, earlier);
}
