/** A regular sample of an array's cells, and what it costs to read. */

import { CodecError, read, type Scalar } from "zarr-scale-offset";
import type { Context } from "../hooks.ts";
import { keyIn } from "./files.ts";
import { product, type Values } from "./values.ts";
import type { Variable } from "./variable.ts";

/** The indices taken along one dimension. */
export interface Span {
	start: number;
	step: number;
	count: number;
	/** The length of an axis that goes round, where the span passes its end. */
	period?: number;
}

export interface Field {
	/** One for each dimension. `values` and `codes` are in C order. */
	spans: Span[];
	values: Values;
	missing: number;
	/** The extremes of its finite values. */
	min?: Scalar;
	max?: Scalar;
	codes?: Values | undefined;
	/** Why some values may not be what they seem. */
	caveat?: string | undefined;
}

export const single = (start: number): Span => ({ start, step: 1, count: 1 });

export const indicesOf = ({ start, step, count, period = Infinity }: Span) =>
	Array.from({ length: count }, (_, position) => (start + position * step) % period);

export const shapeOf = (spans: Span[]) => spans.map(({ count }) => count);

/** Which of a span's samples stands for an index, or -1 if none does. */
export function positionIn({ start, step, count, period = 0 }: Span, index: number): number {
	const position = Math.floor((index - start + (index < start ? period : 0)) / step);
	return position >= 0 && position < count ? position : -1;
}

export const strideOf = (spans: Span[], dimension: number) =>
	product(shapeOf(spans.slice(dimension + 1)));

export interface Cost {
	chunks: number;
	cells: number;
	/** Before compression. */
	bytes: number;
}

/** Every chunk that holds a sample is fetched whole. */
export function costOf({ array }: Variable, spans: Span[]): Cost {
	const touched = spans.map(({ start, step, count }, dimension) => {
		const size = array.chunkShape[dimension] ?? 1;
		const last = start + (count - 1) * step;
		return Math.min(count, Math.floor(last / size) - Math.floor(start / size) + 1);
	});
	const cells = product(touched) * product(array.chunkShape);
	const bits = Number(/\d+/.exec(array.packing?.storedType ?? array.dataType)?.[0] ?? 8);
	return { chunks: product(touched), cells, bytes: cells * Math.ceil(bits / 8) };
}

/** The most that is read without asking. One chunk is the least that can be. */
export const isAffordable = ({ chunks, cells }: Cost) =>
	chunks === 1 || (chunks <= 1024 && cells <= 2 ** 27);

function caveatOf({ source, path }: Variable): string | undefined {
	const isOwn = (key: string) =>
		key.startsWith(keyIn(path, "/")) && !/\/(zarr\.json|\.zgroup|\.zmetadata)$/.test(key);
	const doubt = source.doubtAbout(isOwn);
	return (
		doubt &&
		`For some of this array's files the host gave ${doubt.answer}, as it does for files that do not exist, so they were taken as unwritten. If they do exist, ${doubt.remedy}.`
	);
}

function indexOf(span: Span) {
	const { start, step, count, period } = span;
	return period ? indicesOf(span) : { start, stop: start + (count - 1) * step + 1, step };
}

export async function readField(
	variable: Variable,
	spans: Span[],
	context: Partial<Context>,
): Promise<Field> {
	const { array } = variable;
	const selection = spans.map(indexOf);
	if (array.dataType === "bool") {
		const found = await read(array, selection, context);
		const values = Uint8Array.from(Object(found).data ?? [found], Number);
		return { spans, values, missing: 0, caveat: caveatOf(variable) };
	}
	// float16 would come as bits.
	const dataType = array.dataType === "float16" ? "float32" : undefined;
	const { data, stats } = await read(array, selection, { ...context, dataType, stats: true });
	const coding =
		array.packing &&
		read(array, selection, { signal: context.signal, dataType: "stored", stats: true });
	// The fill value of an unwritten chunk may have no code.
	const codes = await coding?.catch((error) =>
		error instanceof CodecError ? undefined : Promise.reject(error),
	);
	return {
		spans,
		values: data as Values,
		...stats,
		codes: codes?.data as Values,
		caveat: caveatOf(variable),
	};
}

export const readCell = (variable: Variable, index: number[], context: Context) =>
	readField(variable, index.map(single), context);
