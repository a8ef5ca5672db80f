/** `read`: from stored bytes straight into the caller's buffer. */

import type { Signal } from "../base/abort.ts";
import { bytesOf, className, elementCount, Float16, stridesOf } from "../base/arrays.ts";
import { type ElementType, isNumeric, isVariable } from "../base/data-types.ts";
import { CodecError, reading, refuseInput } from "../base/errors.ts";
import type { Chunk, DataType, NumericArray } from "../base/types.ts";
import type { Elements } from "../base/window.ts";
import { firstValue } from "../pipeline/elements.ts";
import {
	callerWindow,
	chunkWindow,
	countPieces,
	type Piece,
	piecesOf,
} from "../pipeline/pieces.ts";
import { planChunks, planObjects } from "../pipeline/plan.ts";
import type { Selected, Strand } from "../pipeline/selection.ts";
import { freshCells, placeValues, type Sink } from "../pipeline/sink.ts";
import { type Service, serviceOf } from "../pool/service.ts";
import { Tally } from "../wasm/stats.ts";
import { type Lru, lruOf } from "./cache.ts";
import { Call, checkOptions } from "./call.ts";
import { resultChunk, stridesByStrand } from "./caller-array.ts";
import type { Loading } from "./flight.ts";
import { loadObject } from "./load.ts";
import type { ReadOptions } from "./read-types.ts";
import { shortcutFor } from "./shortcuts.ts";
import { StoredArray } from "./store.ts";

/** Another's way to a chunk's values, where we cannot go to the store ourselves. */
type Supply = (coords: number[], signal?: Signal) => Promise<{ data: Elements; stride: number[] }>;

/** An array, as a front shows it to `read`. */
export interface Readable {
	shape: number[];
	chunkShape: number[];
	dataType: ElementType;
	from: StoredArray | Supply;
	/** Puts booleans or text in the front's own container. */
	contain(elements: Elements): Iterable<unknown>;
	pool?: Service | undefined;
	cache?: Lru | undefined;
}

const DATA_TYPES = [undefined, "float64", "float32", "float16", "stored"];

export function checkReadOptions(given: ReadOptions): ReadOptions {
	return reading("the options", "invalid_input", () => {
		checkOptions(given, "out", "dataType", "stats", "pool", "cache");
		lruOf(given.cache, "invalid_input");
		if (!DATA_TYPES.includes(given.dataType)) {
			refuseInput(`dataType must be one of ${DATA_TYPES.slice(1).join(", ")}`);
		}
		serviceOf(given.pool, "invalid_input");
		return { ...given };
	});
}

/** The type of the codes, which `_Unsigned` may reinterpret. */
function codeType({ from, dataType }: Readable): ElementType {
	if (from instanceof StoredArray) {
		const { pipeline } = from;
		return pipeline.layout.elementCodecs.length > 0
			? pipeline.chain().summary.codes.name
			: dataType;
	}
	throw new CodecError(
		"invalid_config",
		'dataType "stored" needs an array that this package reads itself, and this one has a codec ' +
			"or a getChunk from elsewhere, or no metadata in its store",
	);
}

type SinkFor = (piece: Piece) => Sink;

function readStored(loading: Loading, strands: Strand[], sinkFor: SinkFor): Promise<void> {
	const { folder, pipeline } = loading.array;
	const { layout } = pipeline;
	const strides = stridesOf(layout.chunkShape, layout.order);
	return loading.call.each(planObjects(layout, strands), async ({ key, piece }) => {
		const needs = planChunks(layout, piece).map((inner) => ({
			coords: inner.coords,
			window: chunkWindow(inner, strides),
			sink: sinkFor(inner),
		}));
		await loadObject(loading, folder + key, needs, shortcutFor(loading, piece));
	});
}

function readSupplied(array: Readable, call: Call, strands: Strand[], sinkFor: SinkFor) {
	return call.each(piecesOf(strands, array.chunkShape), async (piece) => {
		const { data, stride } = await (array.from as Supply)(piece.coords, call.signal);
		placeValues({ data, window: chunkWindow(piece, stride) }, array.dataType, sinkFor(piece));
		call.finishChunks(1);
	});
}

/** Room for booleans or text. */
function itemChunk(dataType: ElementType, shape: number[], options: ReadOptions): Chunk<Elements> {
	if (options.out || options.dataType || options.stats) {
		const message = `out, dataType and stats need an array of numbers, and this is ${dataType}`;
		throw new CodecError("unsupported_data_type", message);
	}
	return { data: freshCells(dataType, elementCount(shape)).data, shape, stride: stridesOf(shape) };
}

/** Takes each piece of a selection to its sink. */
export function readPieces(array: Readable, call: Call, strands: Strand[], sinkFor: SinkFor) {
	const { from, pool, cache } = array;
	return from instanceof StoredArray
		? readStored({ array: from, call, pool, cache, indexes: cache }, strands, sinkFor)
		: readSupplied(array, call, strands, sinkFor);
}

/** A point, with neither `out` nor `stats`, gives its value. */
export function valueOrChunk(array: Readable, result: Chunk<unknown>, options: ReadOptions) {
	if (result.shape.length > 0 || options.out || options.stats) return result;
	if (!isNumeric(array.dataType)) return [...(result.data as Iterable<unknown>)][0];
	return firstValue(resultType(array, options), result.data as NumericArray);
}

function resultType(array: Readable, { dataType: asked, out }: ReadOptions): ElementType {
	if (!isNumeric(array.dataType)) return array.dataType;
	// Bits that were not asked for would pass for values.
	const hasNoClass = array.dataType === "float16" && !Float16 && !out;
	return asked === "stored"
		? codeType(array)
		: (asked ?? (hasNoClass ? "float32" : array.dataType));
}

/** @param options As `checkReadOptions` gave them. */
export async function readSelection(
	array: Readable,
	{ strands, kept, shape }: Selected,
	options: ReadOptions,
) {
	const { out, dataType: asked } = options;
	const [isNumbers, keepsCodes] = [isNumeric(array.dataType), asked === "stored"];
	const dataType = resultType(array, options);
	const result = isNumbers
		? reading("out", "invalid_input", () => resultChunk(out, shape, dataType as DataType, !!asked))
		: itemChunk(dataType, shape, options);

	const call = new Call(options, countPieces(strands, array.chunkShape));
	const strides = stridesByStrand(result, kept, strands.length);
	const tally = options.stats ? new Tally() : undefined;
	const { length } = result.data;
	function resultElements(): Elements {
		// Once the call has settled, `out` is left alone.
		call.check();
		if (result.data.length < length)
			refuseInput("out was transferred or resized while it was filled");
		return isVariable(dataType)
			? (result.data as Elements)
			: bytesOf(result.data as NumericArray, "out");
	}
	const isShared = className(Object(result.data).buffer) === "SharedArrayBuffer";
	const sinkFor: SinkFor = (piece) => ({
		dataType,
		keepsCodes,
		tally,
		isShared,
		cells: () => ({ data: resultElements(), window: callerWindow(piece, strides) }),
	});
	const cache = options.cache === undefined ? array.cache : lruOf(options.cache, "invalid_input");
	const pool = serviceOf(options.pool, "invalid_input") ?? array.pool;
	await readPieces({ ...array, cache, pool }, call, strands, sinkFor);
	const data = isNumbers ? result.data : array.contain(result.data as Elements);
	return { ...result, data, ...(tally && { stats: tally.stats }) };
}
