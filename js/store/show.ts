/**
 * What zarrita is shown of an array: metadata that makes its own pipeline do what the layout says.
 * That serves `zarr.set`, and readers that have only the documents.
 */

import { Float16 } from "../base/arrays.ts";
import { numpySpelling } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import { appliedNames, DIMENSIONS } from "../layout/cf.ts";
import { codecsOf, codecsOfV2, isV2, settingsOf, splitAtShard } from "../layout/codec-list.ts";
import { chunkCodecs, layoutOf, ownElements } from "../layout/layout.ts";
import { isTyped } from "../layout/lower.ts";
import type { CfOptions, JsonObject, Layout } from "../layout/types.ts";
import {
	BYTES,
	CF,
	CHECKSUMS,
	COMPRESSORS,
	LEGACY,
	NUMCODECS,
	PRIVATE_CODEC,
	SHARDING,
	shortName,
	TRANSPOSE,
} from "../names.ts";
import type { CodecSpec } from "../wasm/chain.ts";
import type { PrivateSettings } from "../zarrita/private-codec.ts";
import { looksRewritten } from "../zarrita/rewritten-filter.ts";
import { fillValueInJson } from "./json.ts";
import type { Source } from "./source.ts";

export interface Shown {
	/** Undefined for an array of anything but numbers. */
	layout: Layout | undefined;
	/** The array's document in its own format, without attributes. */
	document: JsonObject;
	/** Whether it has the private codec, and so needs `register`. */
	isPrivate: boolean;
	/** Whether CF attributes are applied. */
	isApplied: boolean;
}

const USUAL_CODECS: unknown[] = [BYTES, ...CHECKSUMS, ...COMPRESSORS];

function privateCodec(settings: PrivateSettings): CodecSpec {
	return { name: NUMCODECS + PRIVATE_CODEC, configuration: settings };
}

function isUnpackedByCf({ elementCodecs }: Layout): boolean {
	return elementCodecs[0]?.name === CF;
}

/** Whether zarrita would go wrong before it asks any codec. */
function needsPrivateCodec(array: JsonObject, layout: Layout): boolean {
	if (isUnpackedByCf(layout)) return true;
	if (isV2(array)) return codecsOfV2(array).some(({ name }) => name === LEGACY);
	const { codecs, outside } = chunkCodecs(codecsOf(array.codecs));
	const transposes = codecs.filter(({ name }) => name === TRANSPOSE).length;
	// Without `bytes`, the registry's entries may take a list for v2's, where filters differ.
	const isFiltered = codecs.some((codec) => isTyped(codec) || shortName(codec.name) === "shuffle");
	const looksLikeV2 = isFiltered && !codecs.some(({ name }) => name === BYTES);
	return outside.length > 0 || transposes > 1 || looksLikeV2 || looksRewritten(codecs);
}

/** The list for one chunk: its order in memory, the private codec, and any codecs of others. */
function codecsFor(layout: Layout, settings: PrivateSettings): CodecSpec[] {
	const { order, foreign = [] } = layout;
	const isC = order.every((axis, position) => axis === position);
	const transpose = isC ? [] : [{ name: TRANSPOSE, configuration: { order } }];
	return [...transpose, privateCodec({ ...settings, layout }), ...foreign];
}

function asV2(array: JsonObject, layout: Layout, codecs: CodecSpec[]): JsonObject {
	const filters = codecs
		.filter(({ name }) => name.startsWith(NUMCODECS))
		.map((codec) => ({ id: shortName(codec.name), ...settingsOf(codec) }));
	// zarrita takes the byte order from `dtype`, and adds the `bytes` codec for it.
	const isBig = codecs.some(({ name }) => name === BYTES);
	const dtype = numpySpelling({ dataType: layout.dataType, isBig });
	return { ...array, dtype, filters, compressor: null };
}

/** A v3 list with bare names spelled out, and `inner` as the list of each chunk. */
function respelled(list: unknown, inner?: CodecSpec[], indexGuard: CodecSpec[] = []): CodecSpec[] {
	const codecs = codecsOf(list);
	const { shard } = splitAtShard(codecs);
	if (!shard) return inner ?? codecs;
	const configuration = {
		...shard,
		codecs: inner ?? chunkCodecs(codecs).codecs,
		index_codecs: [...indexGuard, ...codecsOf(shard.index_codecs)],
	};
	return [{ name: SHARDING, configuration }];
}

function hasOwnOmitted({ shard, fill }: Layout): boolean {
	return shard !== undefined && shard.omitted.value !== fill.value;
}

/**
 * Keeps a fill value that is no number, where zarrita reads it rightly. It cannot fill 64 bits with
 * null, but 0 in its place would have to be a value that the codecs can encode.
 */
function shownFill(array: JsonObject, layout: Layout): unknown {
	const needsZero = layout.dataType.endsWith("int64") && layout.elementCodecs.length === 0;
	const isKept = array.fill_value == null ? !needsZero : typeof array.fill_value === "boolean";
	return isKept && !isUnpackedByCf(layout) ? array.fill_value : fillValueInJson(layout.fill.value);
}

export function show(source: Source, cf: CfOptions | undefined): Shown {
	const { array } = source;
	const layout = layoutOf(source, cf);
	if (!layout) {
		const document = isV2(array) ? array : { ...array, codecs: respelled(array.codecs) };
		return { layout, document, isPrivate: false, isApplied: false };
	}
	if (layout.dataType === "float16" && !Float16) {
		throw new CodecError(
			"unsupported_data_type",
			"zarrita needs Float16Array for a float16 array, and this runtime has none; use Node 24 " +
				"or a current browser",
		);
	}
	const [isPrivate, isApplied] = [needsPrivateCodec(array, layout), isUnpackedByCf(layout)];
	const codecs = isPrivate
		? codecsFor(layout, { source: { ...source, cf, isApplied } })
		: undefined;
	let document = array;
	if (!isV2(array)) {
		const guard = hasOwnOmitted(layout) ? [privateCodec({ refusesOmitted: true })] : [];
		document = {
			...array,
			data_type: layout.dataType,
			codecs: respelled(array.codecs, codecs, guard),
		};
	} else if (codecs) {
		document = asV2(array, layout, codecs);
	}
	return {
		layout,
		document: { ...document, fill_value: shownFill(array, layout) },
		isPrivate,
		isApplied,
	};
}

/** A quick test that passes most arrays which need no correction, and none that does. */
export function isPlain(
	array: JsonObject,
	attributes: unknown,
	cf: CfOptions | undefined,
): boolean {
	const { fill_value: fill, filters, compressor, codecs } = array;
	const names = isRecord(attributes) ? attributes : {};
	const isMasked = isV2(array) ? DIMENSIONS in names : cf?.maskFillValue;
	if (cf && (appliedNames(names, cf).length > 0 || (isMasked && typeof fill === "number")))
		return false;
	const type = ownElements(array)?.dataType ?? "";
	const isUsualFill =
		typeof fill === "number" ||
		(fill === "NaN" ? type.startsWith("float") : fill === null && !type.endsWith("int64"));
	const list = isV2(array) ? [...[filters ?? []].flat(), compressor ?? []].flat() : [codecs].flat();
	const isUsual = (codec: unknown) => USUAL_CODECS.includes(Object(codec).name ?? Object(codec).id);
	return isUsualFill && list.every(isUsual);
}

/**
 * Stands in for an array of a consolidated group that is refused, or is not worked out until it is
 * opened. The wrapper's array extension makes the real array from the source. Without that, every
 * read fails: a stored chunk by the private codec, and an unwritten one because zarrita cannot
 * fill int64 with null.
 */
export function standIn(
	source: Pick<Source, "array">,
	cf: CfOptions | undefined,
	error?: CodecError,
): JsonObject {
	const { array } = source;
	const refusal = error && { code: error.code, message: error.message };
	const settings = { source: { ...source, cf, isApplied: undefined }, refusal };
	const shape = Array.isArray(array.shape) ? array.shape : [];
	const grid = array.chunks ?? settingsOf(array.chunk_grid as CodecSpec).chunk_shape;
	const chunks = shape.map((_, axis) => Math.max(1, Number(Object(grid)[axis]) || 1));
	if (isV2(array)) {
		const filters = [{ id: PRIVATE_CODEC, ...settings }];
		return { zarr_format: 2, shape, chunks, dtype: "<i8", fill_value: null, filters };
	}
	return {
		zarr_format: 3,
		node_type: "array",
		shape,
		data_type: "int64",
		chunk_grid: { name: "regular", configuration: { chunk_shape: chunks } },
		chunk_key_encoding: { name: Object(array.chunk_key_encoding).name === "v2" ? "v2" : "default" },
		fill_value: null,
		codecs: [privateCodec(settings)],
		dimension_names: array.dimension_names,
	};
}

/** A shown document as the constructor of zarrita's array takes it, which is always v3. */
export function metadataOf({ layout, document }: Shown): JsonObject {
	if (!layout || !isV2(document)) return document;
	const big = ownElements(document)?.isBig
		? [{ name: BYTES, configuration: { endian: "big" } }]
		: [];
	return {
		zarr_format: 3,
		node_type: "array",
		shape: layout.shape,
		data_type: layout.dataType,
		chunk_grid: { name: "regular", configuration: { chunk_shape: layout.chunkShape } },
		chunk_key_encoding: { name: "v2", configuration: { separator: layout.keys.separator } },
		fill_value: document.fill_value,
		codecs: [...codecsOfV2(document), ...big],
	};
}

/** Joins the coordinates in the key of an inner chunk, so that it is not that of a shard. */
export const INNER_SEPARATOR = "_";

/**
 * The document for a reader that gets NaN as the fill value, and so must never meet a missing
 * chunk. `wrapFetch` answers for those. It could not for the chunks that a shard omits, so a
 * sharded array is shown as its inner chunks.
 */
export function showWithNanFill(source: Source, cf: CfOptions | undefined, layout: Layout): Shown {
	if (layout.foreign) {
		const message = `nanFill cannot answer for missing chunks under ${layout.foreign[0]?.name}`;
		throw new CodecError("invalid_config", `${message}; use withScaleOffset, or leave it out`);
	}
	const { array } = source;
	const isApplied = isUnpackedByCf(layout);
	const codecs = codecsFor(layout, { source: { ...source, cf, isApplied } });
	const document = isV2(array)
		? asV2(array, layout, codecs)
		: { ...array, data_type: layout.dataType, codecs };
	const unsharded = layout.shard && {
		chunk_grid: { name: "regular", configuration: { chunk_shape: layout.chunkShape } },
		chunk_key_encoding: { name: "default", configuration: { separator: INNER_SEPARATOR } },
	};
	return {
		layout,
		document: { ...document, ...unsharded, fill_value: "NaN" },
		isPrivate: true,
		isApplied,
	};
}
