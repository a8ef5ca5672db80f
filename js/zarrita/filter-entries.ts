/**
 * The registry's entries for filters, checksums and compressors. Each lowers its own codec to
 * steps, with what the list around it shows: the length of a chunk, and its byte order.
 */

import { aligned, bytesOf, plainBytes, stridesOf } from "../base/arrays.ts";
import { type ElementType, isVariable, parseNumericType, sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import type { Chunk, CodecSpec, Direction } from "../base/types.ts";
import type { Elements } from "../base/window.ts";
import {
	type Codec,
	checkWholeElements,
	type Loader,
	type OtherCodecs,
	refuseConfig,
	settingsOf,
} from "../codecs/codec.ts";
import { classOf } from "../codecs/foreign.ts";
import { BYTES, isPackingCodec, TRANSPOSE } from "../codecs/names.ts";
import { isByteCodec, rowNamed } from "../codecs/table.ts";
import { transpose } from "../codecs/transpose.ts";
import { cannotCompute, declaredTypes, Lowering } from "../metadata/lowering.ts";
import { decodeSteps, encodeSteps, rowOf } from "../pipeline/steps.ts";
import { type CodecMeta, showingType, truthOf } from "./codecs.ts";
import { mayBeV2 } from "./rewritten-filter.ts";

/** An entry has no registry but the one entry that it replaced. */
function replacing(earlier: Loader | undefined): OtherCodecs {
	return { current: () => undefined, theirs: () => earlier, isPreferred: () => false };
}

/** Where a codec stands in zarrita's list, and how the list stores its elements. */
function surroundings(codec: CodecSpec, { codecs = [] }: CodecMeta) {
	const list = codecs.filter((each) => typeof each?.name === "string");
	const position = list.findIndex(
		({ name, configuration }) => name === codec.name && configuration === codec.configuration,
	);
	const bytes = list.find(({ name }) => name === BYTES);
	const isBig = settingsOf(bytes).endian === "big";
	// The filters of a big-endian v2 array say so too.
	const saysBig = list.some((each) => parseNumericType(declaredTypes(each).from)?.isBig);
	const isV2 = mayBeV2(list) && (!bytes || saysBig);
	const [before, after] = [list.slice(0, Math.max(position, 0)), list.slice(position + 1)];
	return { before, after, isListed: position >= 0, isBig, isV2 };
}

/** A codec that zarrita runs on bytes. That is also any filter after one, to keep their order. */
function onBytes(row: Codec, codec: CodecSpec, meta: CodecMeta, earlier: Loader | undefined) {
	const { before, isListed, isV2 } = surroundings(codec, meta);
	// zarrita before 0.7 spells it `data_type`.
	const shown = (meta.dataType ?? Reflect.get(meta, "data_type")) as ElementType | undefined;
	const isSized = typeof shown === "string" && !isVariable(shown);
	const isKnown = isListed && isSized && before.every(({ name }) => rowNamed(name));
	const type = { dataType: isSized ? shown : "uint8", isBig: false } as const;
	const isUnsized = row.name === "shuffle" && settingsOf(codec).elementsize == null;
	if (isUnsized && isListed && mayBeV2(meta.codecs ?? []) && sizeOf(type.dataType) !== 4) {
		throw new CodecError(
			"invalid_config",
			"shuffle has no elementsize, which means 4 in v2 and the type's width in v3, and zarrita " +
				"hides the format; set elementsize, or open the store through withScaleOffset",
			{ codec: codec.name },
		);
	}
	const lowering = new Lowering(type, isKnown ? meta.shape : undefined, isV2);
	const givesBytes = (each: CodecSpec) =>
		isByteCodec(each) ||
		(isSized && each.name !== BYTES && rowNamed(each.name)?.kind === "array_to_bytes");
	const first = before.findIndex(givesBytes);
	// In v3, zarrita has run every filter on elements already, wherever the list has it.
	for (const each of first < 0 ? [] : before.slice(first)) {
		const itsRow = rowNamed(each.name);
		if (itsRow && (isV2 ? each.name !== BYTES : givesBytes(each))) lowering.add(itsRow, each);
	}
	// Dropping the earlier steps leaves what they did to the length.
	lowering.finish().length = 0;
	lowering.add(row, codec);
	const steps = lowering.finish();

	const others = replacing(earlier);
	const sizeAfter = (length: number) => row.encodedLength(length, steps[0]?.settings);
	const use = (decoded: Elements) => (row.name === "shuffle" ? decoded : decoded.slice());
	const isFixed = row.kind === "bytes_to_bytes" && sizeAfter(0) !== undefined;
	return {
		kind: "bytes_to_bytes",
		encode: (bytes: Uint8Array) => encodeSteps(steps, plainBytes(bytes), others),
		decode: (bytes: Uint8Array) => decodeSteps(steps, plainBytes(bytes), { others }, use),
		...(isFixed && { computeEncodedSize: sizeAfter }),
	};
}

/**
 * zarrita's `transpose` moves no element, and only says how they lie. So a delta before one gets
 * them as they are stored: it must put them in C order for its own work, and then back.
 */
function transpositionAfter(codec: CodecSpec, meta: CodecMeta): CodecSpec | undefined {
	const { before, after } = surroundings(codec, meta);
	const isTranspose = ({ name }: CodecSpec) => name === TRANSPOSE;
	const later = after.find(isTranspose);
	if (!later || [...before, ...after].filter(isTranspose).length === 1) return later;
	refuseConfig(TRANSPOSE, "zarrita heeds only the first; open the store through withScaleOffset");
}

/** A filter that zarrita runs on elements. */
function onElements(row: Codec, codec: CodecSpec, meta: CodecMeta, earlier: Loader | undefined) {
	const { before, isBig, isV2 } = surroundings(codec, meta);
	// zarrita before 0.7 spells it `data_type`, and can run a filter that keeps the type.
	const dataType: ElementType = Reflect.get(meta, "data_type") ?? truthOf(meta).dataType;
	if (!/int|float/.test(dataType)) throw cannotCompute(codec, dataType);
	// zarrita stores every type in the one byte order, so a filter that changes it undoes that.
	const asStored = (type: ElementType) => ({
		dataType: type,
		isBig: isV2 && isBig && sizeOf(type) > 1,
	});
	// zarrita drops a legacy filter's byte order, and hands on its values. This filter names the order.
	const followsLegacy = isV2 && isPackingCodec(before.at(-1)?.name);
	const named = followsLegacy ? parseNumericType(declaredTypes(codec).from) : undefined;
	const type = named?.dataType === dataType ? named : asStored(dataType);
	const lowering = new Lowering(type, meta.shape, isV2);
	const transposition = row.isElementwise ? undefined : transpositionAfter(codec, meta);
	lowering.add(row, codec);
	const result = lowering.type;
	if (transposition) lowering.add(transpose, transposition);
	lowering.type = { ...result, isBig: result.isBig !== asStored(result.dataType).isBig };
	const passes = lowering.finish().map((step) => ({ step, isReversed: false }));
	if (transposition) {
		const asGiven = new Lowering(type, meta.shape, isV2);
		asGiven.add(transpose, transposition);
		passes.unshift(...asGiven.steps.map((step) => ({ step, isReversed: true })));
	}
	const keepsType = result.dataType === dataType;
	const encodedMeta = keepsType ? meta : showingType(meta, result.dataType);
	const others = replacing(undefined);

	/** No filter on elements waits for anything. */
	function run(direction: Direction, chunk: Chunk): Chunk {
		let bytes = bytesOf(chunk.data, "the chunk");
		for (const { step, isReversed } of direction === "encode" ? passes : passes.toReversed()) {
			const encodes = (direction === "encode") !== isReversed;
			const filter = rowOf(step);
			bytes = (
				encodes ? filter.encode(bytes, step, { others }) : filter.decode(bytes, step, { others })
			) as Uint8Array;
		}
		const shown = (direction === "encode" ? encodedMeta : meta).dataType ?? dataType;
		const Result = classOf(shown);
		checkWholeElements(bytes.length, Result.BYTES_PER_ELEMENT, codec.name);
		return { ...chunk, data: aligned(Result, bytes) };
	}

	/** zarrita's own delta needs no WebAssembly, and is right where the type stays the same. */
	function decode(chunk: Chunk): Chunk | Promise<Chunk> {
		if (row.name === "bitround") return chunk;
		try {
			return run("decode", chunk);
		} catch (error) {
			const isPlain = keepsType && passes.length === 1 && earlier;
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

/** A codec that stands in the place of `bytes`. As that does, it gives a chunk in C order. */
function betweenElementsAndBytes(row: Codec, codec: CodecSpec, meta: CodecMeta) {
	const { dataType: shown, shape = [] } = meta;
	const { before, isBig } = surroundings(codec, meta);
	const dataType = truthOf(meta).dataType as ElementType;
	const lowering = new Lowering({ dataType, isBig }, shape, false);
	lowering.filter = before.findLast(({ name }) => name !== TRANSPOSE);
	lowering.add(row, codec);
	const [steps, others] = [lowering.finish(), replacing(undefined)];
	const use = (bytes: Elements) => ({
		data: aligned(classOf(shown), bytes.slice() as Uint8Array),
		shape,
		stride: stridesOf(shape),
	});
	return {
		kind: row.kind,
		encode: (chunk: Chunk) => encodeSteps(steps, bytesOf(chunk.data, "the chunk"), others),
		decode: (bytes: Uint8Array) => decodeSteps(steps, plainBytes(bytes), { others }, use),
	};
}

export function createFilterEntry(row: Codec, codec: CodecSpec, meta: CodecMeta, earlier?: Loader) {
	if (row.kind === "array_to_bytes") return betweenElementsAndBytes(row, codec, meta);
	const { before, isV2 } = surroundings(codec, meta);
	const isOnBytes = row.kind === "bytes_to_bytes" || (isV2 && before.some(isByteCodec));
	return (isOnBytes ? onBytes : onElements)(row, codec, meta, earlier);
}
