/** The types of `read`. */

import type {
	ArrayOf,
	Chunk,
	DataType,
	MaybeFloat16Array,
	NumericArray,
	Scalar,
	ScalarOf,
} from "../types.ts";
import type { Pool } from "../workers/pool.ts";
import type { ZarrArray } from "./objects.ts";
import type { Piece, Range, Selection } from "./selection.ts";
import type { TaskOptions, Tasks } from "./tasks.ts";
import type { Cells, Stats } from "./transfer.ts";

export interface ReadOptions extends TaskOptions {
	/** A typed array of the result's type and size, or a chunk such as a window of an atlas. */
	out?: NumericArray | Chunk | undefined;
	/** The array's value rounded once, or `"stored"` for the codes. float16 comes as its bits. */
	dataType?: "float64" | "float32" | "float16" | "stored" | undefined;
	/** Adds the extremes of the result's finite values, and its count of NaN. */
	stats?: boolean | undefined;
	/** Decodes in workers. */
	pool?: Pool | undefined;
}

/** One call of `read`, once its arguments are checked. */
export interface Reading {
	array: ZarrArray;
	ranges: Range[];
	tasks: Tasks;
	signal: ReadOptions["signal"];
	resultType: DataType;
	stats: Stats | undefined;
	/** Where a piece goes. Throws once the call has settled, so that `out` is left alone. */
	target(piece: Piece): Cells;
}

/** An array whose type is not known is taken to hold numbers. */
type Numeric<D> = [Extract<D, DataType>] extends [never] ? never : Extract<D, DataType>;

type ResultType<D, Options> = Options extends { dataType: infer Asked extends string }
	? Asked extends DataType
		? Asked
		: DataType
	: Numeric<D>;

type Data<D, Options> = Options extends { out: infer Out extends object }
	? Out extends { data: infer Inner }
		? Inner
		: Out
	: [Numeric<D>] extends [never]
		? Iterable<unknown>
		: Options extends { dataType: string }
			? ArrayOf<ResultType<D, Options>>
			: ArrayOf<Numeric<D>> | ("float16" extends D ? MaybeFloat16Array : never);

type ChunkResult<D, Options> = Chunk<Data<D, Options>> &
	(Options extends { stats: true }
		? { stats: Stats<Extract<ScalarOf<ResultType<D, Options>>, Scalar>> }
		: { stats?: Stats });

/** A point, with neither `out` nor `stats`, gives its value. */
export type ReadResult<D, Selected, Options> = Options extends { out: object } | { stats: true }
	? ChunkResult<D, Options>
	: Selected extends readonly number[]
		? [Numeric<D>] extends [never]
			? unknown
			: ScalarOf<ResultType<D, Options>>
		: ChunkResult<D, Options>;

export type Read = <
	D extends string,
	const Selected extends Selection | null = null,
	const Options extends ReadOptions = Record<never, never>,
>(
	array: ZarrArray<D>,
	selection?: Selected,
	options?: Options,
) => Promise<ReadResult<D, Selected, Options>>;
