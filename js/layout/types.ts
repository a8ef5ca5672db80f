/** A layout: all that reading or writing an array takes, as data that survives JSON. */

import type { Spelled } from "../base/data-types.ts";
import type { DataType } from "../base/types.ts";
import type { CHECKSUMS, COMPRESSORS } from "../names.ts";
import type { CodecSpec } from "../wasm/chain.ts";

export type JsonObject = Record<string, unknown>;

export interface CfOptions {
	/** The type of unpacked arrays. Narrowing it makes them read-only to `zarr.set`. */
	dataType?: "float32" | "float64" | undefined;
	/** Also masks values outside `valid_range`, `valid_min` and `valid_max`. */
	validRange?: boolean | undefined;
	/** The `fillValue` of a packed float array is NaN, for viewers that hide cells equal to it. */
	nanFill?: boolean | undefined;
	/** A v3 `fill_value` is a mask too, as GDAL means it. */
	maskFillValue?: boolean | undefined;
}

/** What a layout is made from. A number that JSON would lose is text here. */
export interface Documents {
	/** `.zarray`, or `zarr.json` without its attributes. */
	array: JsonObject;
	/** The attributes that bear on values. */
	attributes: JsonObject;
	/** How the valid range was written, unless it was as integers. */
	boundsSpelling?: "float" | "unknown" | undefined;
}

export type Compressor = {
	kind: "compressor";
	format: (typeof COMPRESSORS)[number];
	/** Its name in the registry. */
	name: string;
	configuration: JsonObject;
};

/** One step between a chunk's codes and its stored bytes. Each takes bytes and gives bytes. */
export type Stage = {
	/** The bytes on its decoded side, where the metadata settles that. */
	length: number | undefined;
} & (
	| { kind: "elements"; dataType: DataType; codecs: CodecSpec[] }
	| { kind: "delta"; dataType: DataType; storedType: DataType }
	| { kind: "swap" | "shuffle"; size: number }
	| { kind: "checksum"; name: (typeof CHECKSUMS)[number]; isAtStart: boolean }
	| Compressor
);

/** What every cell of a chunk that is not stored holds. */
export interface Blank {
	/** As it is read. */
	value: Spelled;
	/** As it is given to the element codec at `position`, which is how its code is found. */
	given: { position: number; dataType: DataType; value: Spelled };
}

export interface Shard {
	shape: number[];
	isIndexAtStart: boolean;
	/** The index is uint64, shaped as the grid of inner chunks by `[offset, length]`. */
	indexOrder: number[];
	indexStages: Stage[];
	indexLength: number;
	/** An inner chunk that a stored shard leaves out. */
	omitted: Blank;
}

export interface Layout {
	shape: number[];
	/** In a sharded array, that of the inner chunks. */
	chunkShape: number[];
	shard?: Shard;
	/** A key is the prefix, if there is one, and the coordinates, joined by the separator. */
	keys: { prefix: string; separator: string };
	/** The axes of a chunk in memory, slowest first. */
	order: number[];
	/** The type of the values, once CF attributes are applied. */
	dataType: DataType;
	/** Take each value to its code, one element at a time. */
	elementCodecs: CodecSpec[];
	/** The type of the codes. */
	storedType: DataType;
	/** Take a whole chunk of little-endian codes to the stored bytes, in this order. */
	stages: Stage[];
	/** Where some codec is not ours: those after the element codecs, for zarrita to run. */
	foreign?: CodecSpec[];
	/** An unwritten chunk or shard. */
	fill: Blank;
	/** False for a `fill_value` of null, which reads as zero. */
	hasFill: boolean;
}
