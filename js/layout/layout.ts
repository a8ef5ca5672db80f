/** Makes an array's layout from its v2 or v3 documents. */

import { isShape } from "../base/arrays.ts";
import { type Elements, elementsOf, isNumeric } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import { SHARDING } from "../names.ts";
import { Chain, type CodecSpec } from "../wasm/chain.ts";
import { omittedBlank, readFillValue } from "./blanks.ts";
import { unpackingOf } from "./cf.ts";
import { codecsOf, codecsOfV2, isV2, settingsOf, splitAtShard } from "./codec-list.ts";
import { isElementCodec, pipelineOf } from "./pipeline.ts";
import type { Blank, CfOptions, Documents, JsonObject, Layout, Shard } from "./types.ts";

/** What the two formats spell differently. */
interface Structure {
	grid: unknown;
	keys: Layout["keys"];
	codecs: CodecSpec[];
}

/** The array's own type, if it is a number. */
export function ownElements(array: JsonObject): Elements | undefined {
	if (isV2(array)) return elementsOf(array.dtype);
	return isNumeric(array.data_type) ? elementsOf(array.data_type) : undefined;
}

function structureOfV2(array: JsonObject): Structure {
	const keys = { prefix: "", separator: String(array.dimension_separator ?? ".") };
	return { grid: array.chunks, keys, codecs: codecsOfV2(array) };
}

function structureOfV3(array: JsonObject): Structure {
	const named = (member: unknown) => (isRecord(member) ? member : { name: member }) as never;
	const encoding: CodecSpec = named(array.chunk_key_encoding);
	if (encoding.name !== "default" && encoding.name !== "v2") {
		throw new CodecError("invalid_config", 'chunk_key_encoding must be "default" or "v2"');
	}
	const [prefix, usual] = encoding.name === "v2" ? ["", "."] : ["c", "/"];
	const keys = { prefix, separator: String(settingsOf(encoding).separator ?? usual) };
	const grid = settingsOf(named(array.chunk_grid)).chunk_shape;
	return { grid, keys, codecs: codecsOf(array.codecs) };
}

/** A chunk may be empty only along an axis that is. */
function checkGrid(grid: unknown, outer: number[], what: string): number[] {
	const fits = (size: number, axis: number) => size > 0 || outer[axis] === 0;
	if (isShape(grid) && grid.length === outer.length && grid.every(fits)) return grid;
	const message = `${what} must be ${outer.length} positive whole numbers, as in a regular grid`;
	throw new CodecError("invalid_config", message);
}

/** The codecs that each chunk runs through, with those before a shard moved inside it. */
export function chunkCodecs(list: CodecSpec[]) {
	const { before, shard, after } = splitAtShard(list);
	if (!shard) return { codecs: before, outside: [] };
	const stray = before.find((codec) => !isElementCodec(codec)) ?? after[0];
	if (stray) {
		throw new CodecError(
			"invalid_config",
			`zarrita would skip the codec "${stray.name}", which is outside ${SHARDING}; rewrite ` +
				"the array with it inside",
			{ codec: stray.name },
		);
	}
	return { codecs: codecsOf([...before, ...codecsOf(shard.codecs)]), outside: before, shard };
}

/** Undefined if the index has a codec that is not ours. */
function shardOf(settings: JsonObject, shape: number[], inner: number[], omitted: Blank) {
	const grid = shape.map((size, axis) => size / (inner[axis] as number));
	const { index_location: location = "end" } = settings;
	if (!isShape(grid) || (location !== "start" && location !== "end")) {
		const message = 'chunk_shape must divide the shard, and index_location be "start" or "end"';
		throw new CodecError("invalid_config", `${SHARDING}: ${message}`, { codec: SHARDING });
	}
	const uint64 = { dataType: "uint64", isBig: false } as const;
	const index = pipelineOf(codecsOf(settings.index_codecs), [...grid, 2], uint64, false);
	if (index.storedLength === undefined || index.elementCodecs.length > 0) return undefined;
	return {
		shape,
		isIndexAtStart: location === "start",
		indexOrder: index.order,
		indexStages: index.stages,
		indexLength: index.storedLength,
		omitted,
	} satisfies Shard;
}

/** Undefined for an array of anything but numbers. Needs wasm only for an array that is packed. */
export function layoutOf(documents: Documents, cf: CfOptions | undefined): Layout | undefined {
	const { array } = documents;
	const own = ownElements(array);
	if (!own) return undefined;
	const { shape } = array;
	if (!isShape(shape)) throw new CodecError("invalid_config", "shape must be a list of sizes");
	const { grid, keys, codecs: list } = isV2(array) ? structureOfV2(array) : structureOfV3(array);
	const { codecs, outside, shard: sharding } = chunkCodecs(list);
	const outerShape = checkGrid(grid, shape, "the chunk shape");
	const chunkShape = sharding
		? checkGrid(sharding.chunk_shape, outerShape, "the inner chunk shape")
		: outerShape;
	const { storedLength: _, ...pipeline } = pipelineOf(codecs, chunkShape, own, isV2(array));

	const ownFill = readFillValue(own.dataType, array.fill_value);
	const unpacking = cf && unpackingOf(documents, own.dataType, ownFill, cf);
	const first = unpacking ? [unpacking.codec] : [];
	const elementCodecs = [...first, ...pipeline.elementCodecs];
	const dataType = unpacking?.dataType ?? own.dataType;
	const given = { position: first.length, dataType: own.dataType, value: ownFill };
	const fill = { value: unpacking?.fillValue ?? ownFill, given };
	const hasFill = array.fill_value != null;
	const layout = { ...pipeline, shape, chunkShape, keys, dataType, elementCodecs, fill, hasFill };
	if (!sharding) return layout;

	const outer = elementCodecs.slice(0, first.length + outside.length);
	const omitted =
		outside.length > 0 && hasFill
			? omittedBlank(fill, outer.slice(first.length), (code) =>
					new Chain(dataType, outer).scalar("decode", code),
				)
			: fill;
	const shard = shardOf(sharding, outerShape, chunkShape, omitted);
	if (shard) return { ...layout, shard };
	// zarrita reads the index, and so the chunks as well.
	return { ...layout, foreign: layout.foreign ?? codecs.slice(pipeline.elementCodecs.length) };
}
