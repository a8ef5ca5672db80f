/** The types of `read`. */

import type {
	ArrayOf,
	Chunk,
	DataType,
	MaybeFloat16Array,
	NumericArray,
	Scalar,
	ScalarOf,
	Stats,
} from "../base/types.ts";
import type { Pool } from "../pool/service.ts";
import type { Cache } from "./cache.ts";
import type { CallOptions } from "./call.ts";

export interface ReadOptions extends CallOptions {
	/** A typed array of the result's type and size, or a chunk such as a window of an atlas. */
	out?: NumericArray | Chunk | undefined;
	/** The array's value rounded once, or `"stored"` for the codes. float16 comes as its bits. */
	dataType?: "float64" | "float32" | "float16" | "stored" | undefined;
	/** Adds the extremes of the result's finite values, and its count of NaN. */
	stats?: boolean | undefined;
	/** Decodes in workers. */
	pool?: Pool | undefined;
	/** Keeps chunks between calls. False does without the wrapper's. */
	cache?: Cache | false | undefined;
}

/** An array whose type is not known is taken to hold numbers. */
type Numeric<D> = [Extract<D, DataType>] extends [never] ? never : Extract<D, DataType>;

/** What an option may be. Options that are only known as `ReadOptions` may be anything. */
type Option<Options, Key> = Key extends keyof Options ? Options[Key] : undefined;

type ResultType<D, Asked> = Asked extends DataType
	? Asked
	: Asked extends "stored"
		? DataType
		: Numeric<D>;

type Fresh<D, Asked> = [Numeric<D>] extends [never]
	? Iterable<unknown>
	: Asked extends string
		? ArrayOf<ResultType<D, Asked>>
		: ArrayOf<Numeric<D>> | ("float16" extends D ? MaybeFloat16Array : never);

type Data<D, Asked, Out> = Out extends { data: infer Inner }
	? Inner
	: Out extends object
		? Out
		: Fresh<D, Asked>;

type Value<D, Options> = [Numeric<D>] extends [never]
	? unknown
	: ScalarOf<ResultType<D, Option<Options, "dataType">>>;

export type ChunkResult<D, Options> = Chunk<
	Data<D, Option<Options, "dataType">, Option<Options, "out">>
> &
	(Options extends { stats: true }
		? { stats: Stats<Extract<Value<D, Options>, Scalar>> }
		: { stats?: Stats });

type MayBeChunk<Options> = Exclude<Option<Options, "out" | "stats">, false | undefined>;

/** A point, with neither `out` nor `stats`, gives its value. */
export type ReadResult<D, Selected, Options> = Options extends { out: object } | { stats: true }
	? ChunkResult<D, Options>
	: Selected extends readonly number[]
		? Value<D, Options> | ([MayBeChunk<Options>] extends [never] ? never : ChunkResult<D, Options>)
		: ChunkResult<D, Options>;
