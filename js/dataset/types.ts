/** The types of the dataset's interface. */

import type { Signal } from "../base/abort.ts";
import type { Chunk, CodecSpec, DataType, NumericArray, Scalar, Stats } from "../base/types.ts";
import type { CfPacking, Packing, StoreOptions } from "../index.ts";
import type { Cache } from "../io/cache.ts";
import type { ArrayVariable } from "../io/handle.ts";
import type { ChunkResult, ReadOptions } from "../io/read-types.ts";
import type { Bytes } from "../io/store.ts";
import type { WriteOptions } from "../io/write.ts";
import type { StoredPacking } from "../pipeline/packing.ts";
import type { IndexList, Slice } from "../pipeline/selection.ts";

export interface DatasetStore {
	get(key: `/${string}`, options?: never): Bytes | Promise<Bytes>;
}

/** A store, or a place in one, such as zarrita's `root(store).resolve("forecast")`. */
export type StoreOrLocation = DatasetStore | { store: DatasetStore; path: string };

export interface DatasetOptions extends Pick<StoreOptions, "cf" | "pool"> {
	/** The arrays to open. It is needed where metadata is not consolidated. */
	variables?: readonly string[] | undefined;
	/** One to share, or false for none. By default the dataset has its own. */
	cache?: Cache | false | undefined;
	signal?: Signal | undefined;
}

export type Attributes = Record<string, unknown>;

export interface Variable extends ArrayVariable<DataType | "bool" | "string"> {
	readonly chunkShape: number[];
	readonly shardShape?: number[];
	readonly packing?: StoredPacking | undefined;
}

export type Label = Scalar | string | boolean | Date | null;
export type LabelList = readonly Label[] | NumericArray;
/** Numbers are a typed array. Text and times are strings, and NaT is null. */
export type Labels = NumericArray | (string | null)[] | boolean[];

export type Selector =
	| Label
	| LabelList
	| { near: Label | LabelList }
	| { from?: Label | undefined; to?: Label | undefined }
	| { index: number | IndexList | Slice };

export type Selectors = Record<string, Selector | undefined>;

export type LabelledChunk<Options = object> = (Options extends
	| { out: object }
	| { dataType: string }
	? ChunkResult<DataType, Options>
	: Chunk<NumericArray | string[] | boolean[]> &
			(Options extends { stats: true } ? { stats: Stats } : { stats?: Stats })) & {
	dims: string[];
	/** The labels picked on each dimension that has any. */
	coords: Record<string, Labels>;
};

/** One value for every cell, or the cells in C order, or a chunk. */
export type Values = Label | LabelList | Chunk<unknown>;

type Read = <const Options extends ReadOptions = Record<never, never>>(
	name: string,
	selectors?: Selectors | null,
	// The second part gives a callback's parameters their types.
	options?: Options & Pick<ReadOptions, "onProgress">,
) => Promise<LabelledChunk<Options>>;

export interface Dataset {
	readonly dims: Record<string, number>;
	readonly attrs: Attributes;
	/** By name, coordinates too. */
	readonly variables: Record<string, Variable>;
	/** The names of its child groups, where metadata is consolidated. */
	readonly groups: string[];
	coordinate(name: string): Promise<Labels>;
	read: Read;
	/** As `read`, but lists are paired into a first dimension, "point". */
	readPoints: Read;
	write(
		name: string,
		selectors: Selectors | null,
		values: Values,
		options?: WriteOptions,
	): Promise<void>;
	/** `values` has the new labels, and a value for every array on `dim`. */
	append(dim: string, values: Record<string, Values>, options?: WriteOptions): Promise<void>;
	/** Reads the metadata again, and forgets what was cached. */
	refresh(options?: { signal?: Signal | undefined }): Promise<void>;
}

export interface PackingRequest {
	min: Scalar;
	max: Scalar;
	maxError?: number | undefined;
	storedType?: string | undefined;
	/** "size" by default. */
	prefer?: "precision" | "size" | undefined;
	/** "cf" by default. */
	convention?: "cf" | "codecs" | undefined;
}

export type Compressor =
	"blosc-zstd" | "blosc-lz4" | "zstd" | "gzip" | "pcodec" | null | readonly CodecSpec[];

export interface VariableSpec {
	dims: readonly string[];
	dataType: string;
	/** Needed only for a dimension that has no coordinate. */
	shape?: readonly number[] | undefined;
	packing?: PackingRequest | StoredPacking | Packing | CfPacking | undefined;
	chunkShape?: readonly number[] | undefined;
	shardShape?: readonly number[] | undefined;
	compressor?: Compressor | undefined;
	attrs?: Attributes | undefined;
}

/** Its dimension is its own name unless `dims` says otherwise, and one label alone has none. */
export type CoordinateSpec =
	Label | LabelList | (Partial<VariableSpec> & { values: Label | LabelList });

export interface DatasetSpec {
	coords?: Record<string, CoordinateSpec> | undefined;
	variables?: Record<string, VariableSpec> | undefined;
	attrs?: Attributes | undefined;
}
