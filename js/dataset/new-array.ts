/** The document of a new array. */

import type { CodecSpec, JsonObject } from "../base/types.ts";
import { toJson } from "./attributes.ts";
import { defaultChunks } from "./chunking.ts";
import {
	appliedNames,
	CodecError,
	isNumeric,
	isRecord,
	isShape,
	refuseInput,
	sizeOf,
} from "./core.ts";
import { plainRecipe, recipeOf } from "./new-packing.ts";
import { NOT_A_TIME } from "./times.ts";
import type { Compressor, VariableSpec } from "./types.ts";

const BYTES = { name: "bytes", configuration: { endian: "little" } };
/** What a text counts for, when chunks are chosen. */
const TEXT_BYTES = 32;

/** We read a codec by a bare name too, but zarr-python wants its full one, and a configuration. */
function forPython(codec: CodecSpec | string): CodecSpec {
	const spec = typeof codec === "string" ? { name: codec } : codec;
	const isShort = /^(zlib|lz4|shuffle|pcodec|delta|bitround|crc32|adler32|fletcher32)$/.test(
		spec?.name,
	);
	return { configuration: {}, ...spec, ...(isShort && { name: `numcodecs.${spec.name}` }) };
}

function compressing(compressor: Compressor, storedType: string): CodecSpec[] {
	const size = sizeOf(storedType);
	const serializer = storedType === "string" ? { name: "vlen-utf8", configuration: {} } : BYTES;
	const shuffle = size > 1 ? "shuffle" : "noshuffle";
	const blosc = (cname: string, clevel: number) => ({
		name: "blosc",
		configuration: { cname, clevel, shuffle, typesize: size, blocksize: 0 },
	});
	if (Array.isArray(compressor)) {
		const codecs = compressor.map(forPython);
		const hasOwn = codecs.some(({ name }) => /^(numcodecs\.)?(bytes|pcodec|vlen-utf8)$/.test(name));
		return hasOwn ? codecs : [serializer, ...codecs];
	}
	switch (compressor) {
		case null:
			return [serializer];
		case "pcodec":
			// It takes no single bytes, and no text.
			return size > 1
				? [{ name: "numcodecs.pcodec", configuration: {} }]
				: compressing("blosc-zstd", storedType);
		case "blosc-zstd":
			return [serializer, blosc("zstd", 3)];
		case "blosc-lz4":
			return [serializer, blosc("lz4", 5)];
		case "zstd":
			return [serializer, { name: "zstd", configuration: { level: 3, checksum: false } }];
		case "gzip":
			return [serializer, { name: "gzip", configuration: { level: 5 } }];
		default:
			refuseInput(
				'compressor must be "blosc-zstd", "blosc-lz4", "zstd", "gzip", "pcodec", null, or a list of codecs',
			);
	}
}

export function checkAttributes(attrs: unknown = {}): JsonObject {
	return isRecord(attrs) ? attrs : refuseInput("attrs must be an object");
}

/** Its numbers are tagged, for `toText`. */
export function arrayDocument(spec: VariableSpec, shape: number[]): JsonObject {
	const { dims, dataType, packing, shardShape, compressor = "blosc-zstd" } = spec;
	if (!isNumeric(dataType) && dataType !== "bool" && dataType !== "string") {
		refuseInput(
			`dataType must be a numeric type such as "float32", "bool" or "string"; found ${String(dataType)}`,
		);
	}
	const { _ARRAY_DIMENSIONS, _packing, ...attrs } = checkAttributes(spec.attrs);
	if (/^\s*(\d|calendar |weeks? |[un]s(ecs?)? ).*since /i.test(`${attrs.units}`)) {
		refuseInput(
			`xarray cannot read times in "${attrs.units}"; use days, hours, minutes, seconds or microseconds`,
		);
	}
	const [twice] = packing ? appliedNames(attrs, {}) : [];
	if (twice)
		refuseInput(
			`attrs has ${twice} beside a packing, and the values would be unpacked twice; leave it out`,
		);
	const recipe = packing ? recipeOf(dataType, packing) : plainRecipe(dataType, attrs);
	for (const [what, given] of Object.entries({ chunkShape: spec.chunkShape, shardShape })) {
		const isGrid = isShape(given) && given.length === dims.length && !given.includes(0);
		if (given !== undefined && !isGrid)
			refuseInput(`${what} must be ${dims.length} positive whole numbers`);
	}
	const size = dataType === "string" ? TEXT_BYTES : sizeOf(recipe.storedType);
	const chunkShape = spec.chunkShape ?? defaultChunks(shape, size, shardShape);
	if (shardShape?.some((length, axis) => length % (chunkShape[axis] as number) !== 0))
		throw new CodecError(
			"invalid_config",
			`chunkShape [${chunkShape}] must divide shardShape [${shardShape}]`,
		);
	const codecs = toJson([...recipe.codecs, ...compressing(compressor, recipe.storedType)]);
	const sharding = {
		chunk_shape: chunkShape,
		codecs,
		index_codecs: [BYTES, { name: "crc32c" }],
		index_location: "end",
	};
	const isTime = dataType === "int64" && / since /.test(`${attrs.units}`) && recipe.fillValue === 0;
	return {
		zarr_format: 3,
		node_type: "array",
		shape,
		data_type: recipe.dataType,
		chunk_grid: { name: "regular", configuration: { chunk_shape: shardShape ?? chunkShape } },
		chunk_key_encoding: { name: "default", configuration: { separator: "/" } },
		// A time that was never written is NaT.
		fill_value: isTime ? toJson(NOT_A_TIME) : recipe.fillValue,
		codecs: shardShape ? [{ name: "sharding_indexed", configuration: sharding }] : codecs,
		attributes: { ...(toJson(attrs) as JsonObject), ...recipe.attributes },
		dimension_names: dims,
	};
}
