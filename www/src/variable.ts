/** One array of a source, and windows of it. */

import * as zarr from "zarrita";
import { explain, openCodes, storedType } from "./packing-of.ts";
import { isArray, openArray, readDocument, type Source } from "./source.ts";

/** The most rows or columns that are loaded at once. */
export const WINDOW = 1024;
const CONCURRENT_CHUNKS = 8;

export interface Field {
	values: Float32Array | Float64Array;
	width: number;
	height: number;
	/** The array's row and column at the first value. */
	origin: [number, number];
	units: string;
	/** The stored code of a value, in words. */
	codeAt?(index: number): string;
}

export interface Variable {
	array: zarr.Array<zarr.DataType>;
	explanation: string;
	/** `at` has an index for each leading dimension, then the window's first row and column. */
	load(at: number[], signal: AbortSignal, onProgress: (share: number) => void): Promise<Field>;
}

function countingQueue(onProgress: (share: number) => void) {
	const jobs: (() => Promise<void>)[] = [];
	let [next, done] = [0, 0];
	async function work() {
		while (next < jobs.length) {
			await jobs[next++]?.();
			onProgress(++done / jobs.length);
		}
	}
	return {
		add: (job: () => Promise<void>) => void jobs.push(job),
		onIdle: () => Promise.all(Array.from({ length: CONCURRENT_CHUNKS }, work)),
	};
}

/** Copies a two-dimensional result of any order into rows. */
function inRows<Rows extends Field["values"]>(result: unknown, rows: Rows): Rows {
	const { data, shape, stride } = result as zarr.Chunk<"float64" | "int64">;
	const [width = 1, [down = 0, across = 0]] = [shape[1], stride];
	for (let i = 0; i < rows.length; i++) {
		rows[i] = Number(data[Math.floor(i / width) * down + (i % width) * across]);
	}
	return rows;
}

export async function openVariable(source: Source, path: string): Promise<Variable> {
	const document = await readDocument(source.plain, path);
	if (!isArray(document)) throw new Error(`There is no array at "${path}" in this store.`);
	const isStoredAsInteger = storedType(document).includes("int");
	const array = await openArray(source.unpacked, path, document);
	const rank = array.shape.length;
	if (rank < 2 || array.shape.includes(0)) {
		throw new Error(`"${path}" has the shape [${array.shape}], but a map needs rows and columns.`);
	}

	const metadata = document;
	async function load(at: number[], signal: AbortSignal, onProgress: (share: number) => void) {
		const [top = 0, left = 0] = at.slice(-2);
		const window = [top, left].map((start) => zarr.slice(start, start + WINDOW));
		const selection = [...at.slice(0, -2), ...window];
		try {
			const createQueue = () => countingQueue(onProgress);
			const result = await zarr.get(array, selection, { signal, createQueue });
			const codeArray = await openCodes(source.plain, path, metadata);
			const codeResult = await zarr.get(codeArray, selection, { signal });
			const [height = 0, width = 0] = result.shape;
			const Values = /^float(16|32)$/.test(array.dtype) ? Float32Array : Float64Array;
			const codes = inRows(codeResult, new Float64Array(width * height));
			const codeAt = (index: number) =>
				isStoredAsInteger && Number.isNaN(codes[index])
					? "nothing (unwritten chunk)"
					: `${codes[index]}`;
			const units = typeof array.attrs.units === "string" ? array.attrs.units : "";
			const values = inRows(result, new Values(width * height));
			return { values, width, height, origin: [top, left], units, codeAt } satisfies Field;
		} finally {
			source.forgetChunks();
		}
	}
	return { array, explanation: explain(document, array), load };
}
