/** A layout: all that reading or writing an array takes, as plain data. */

import type { ElementType, Spelled } from "../base/data-types.ts";
import type { CodecSpec, DataType, JsonObject } from "../base/types.ts";
import type { Step } from "../codecs/codec.ts";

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

/** An array's metadata. A number that JSON would lose is text here. */
export interface Documents {
	/** `.zarray`, or `zarr.json` without its attributes. */
	array: JsonObject;
	/** The attributes that bear on values. */
	attributes: JsonObject;
	/** How the valid range was written, unless it was as integers. */
	boundsSpelling?: "float" | "unknown" | undefined;
}

/** What CF attributes add to an array: a first codec, and the type and fill value that it gives. */
export interface CfLayer {
	codec: CodecSpec;
	dataType: DataType;
	fillValue: Spelled;
}

/** What a list of codecs does to a chunk. */
export interface Coding {
	/** The axes of a chunk in memory, slowest first. */
	order: number[];
	/** Take each value to its code, one element at a time. */
	elementCodecs: CodecSpec[];
	/** The type of the codes. */
	storedType: ElementType;
	/** Take a whole chunk of little-endian codes to the stored bytes, in this order. */
	steps: Step[];
	/** The size of a stored chunk, where that is fixed. */
	storedLength: number | undefined;
	/** The most that it can be. */
	storedLimit: number;
}

/** What every cell of a chunk that is not stored holds. */
export interface Blank {
	/** As it is read. */
	value: Spelled;
	/** As it is given to the element codec at `position`, which is how its code is found. */
	given: { position: number; dataType: ElementType; value: Spelled };
}

/** Why a chunk has no bytes. Arrays that share it may read that as different values. */
export type Absence = "unwritten" | "omitted";

export interface Shard {
	shape: number[];
	/** The inner chunks along each axis. */
	grid: number[];
	isIndexAtStart: boolean;
	/** The index is uint64, shaped as the grid by `[offset, length]`. */
	index: Coding;
	/** An inner chunk that a stored shard leaves out. */
	omitted: Blank;
}

export interface Layout extends Coding {
	shape: number[];
	/** In a sharded array, that of the inner chunks. */
	chunkShape: number[];
	shard?: Shard;
	/** A key is the prefix, if there is one, and the coordinates, joined by the separator. */
	keys: { prefix: string; separator: string };
	/** The type of the values, once CF attributes are applied. */
	dataType: ElementType;
	/** An unwritten chunk or shard. */
	fill: Blank;
	/** False for a `fill_value` of null, which reads as zero. */
	hasFill: boolean;
	/** Whether cells past the edge may have been appended since, so that a write must keep them. */
	mayHaveGrown?: boolean | undefined;
	/** Whether the store answers for a missing chunk with no bytes, as `wrapFetch` may. */
	isEmptyMissing?: boolean | undefined;
}
