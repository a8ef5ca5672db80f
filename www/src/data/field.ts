/** A regular sample of an array's cells, and what it costs to read. */

import * as zarr from "zarrita";
import type { Context } from "../hooks.ts";
import { readCodes, readValues } from "./arrays.ts";
import { keyIn } from "./files.ts";
import { product, type Values } from "./values.ts";
import type { Variable } from "./variable.ts";

/** The indices taken along one dimension. */
export interface Span {
	start: number;
	step: number;
	count: number;
}

export interface Field {
	/** One for each dimension. `values` and `codes` are in C order. */
	spans: Span[];
	values: Values;
	missing: number;
	codes?: Values | undefined;
	/** Why some values may not be what they seem. */
	caveat?: string | undefined;
}

export const single = (start: number): Span => ({ start, step: 1, count: 1 });

export const indicesOf = ({ start, step, count }: Span) =>
	Array.from({ length: count }, (_, position) => start + position * step);

export const shapeOf = (spans: Span[]) => spans.map(({ count }) => count);

/** Which of a span's samples stands for an index, or -1 if none does. */
export function positionIn({ start, step, count }: Span, index: number): number {
	const position = Math.floor((index - start) / step);
	return position >= 0 && position < count ? position : -1;
}

export const strideOf = (spans: Span[], dimension: number) =>
	product(shapeOf(spans.slice(dimension + 1)));

export interface Cost {
	chunks: number;
	cells: number;
}

/** Every chunk that holds a sample is fetched whole. */
export function costOf({ array }: Variable, spans: Span[]): Cost {
	const touched = spans.map(({ start, step, count }, dimension) => {
		const size = array.chunks[dimension] ?? 1;
		const last = start + (count - 1) * step;
		return Math.min(count, Math.floor(last / size) - Math.floor(start / size) + 1);
	});
	return { chunks: product(touched), cells: product(touched) * product(array.chunks) };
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

export async function readField(
	variable: Variable,
	spans: Span[],
	context: Context,
): Promise<Field> {
	const { array, packing } = variable;
	const selection = spans.map(({ start, step, count }) =>
		zarr.slice(start, start + (count - 1) * step + 1, step),
	);
	const { values, missing } = await readValues(array, selection, context);
	const codes = packing && (await readCodes(array, selection, context.signal));
	return { spans, values, missing, codes, caveat: caveatOf(variable) };
}
