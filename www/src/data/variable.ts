/** One array of a source, with its coordinates and its packing. */

import { createPool, packingOf, read } from "zarr-scale-offset";
import { type Dataset, openDataset, type Variable as Stored } from "zarr-scale-offset/dataset";
import type { Context } from "../hooks.ts";
import { asProblem, Problem } from "../problem.ts";
import { type Axis, chooseMapped, type Labels, roleOf } from "./axis.ts";
import { inGroup, kindAt, LONE_NAME } from "./files.ts";
import { splitPath } from "./listing.ts";
import type { Source } from "./source.ts";
import { product, textOf, type Values, valueAt } from "./values.ts";

const pool = createPool(
	() => new Worker(new URL("decode-worker.js", location.href), { type: "module" }),
);

/** A coordinate that is no dimension. */
export interface Auxiliary extends Labels {
	name: string;
	dims: string[];
}

export interface Variable {
	source: Source;
	dataset: Dataset;
	path: string;
	name: string;
	array: Stored;
	title: string;
	units: string;
	axes: Axis[];
	auxiliaries: Auxiliary[];
	/** Which coordinates were not used, and why. */
	warnings: string[];
}

/** One that has rows and columns. */
export type Mapped = Variable & { x: Axis; y: Axis };

const MOST_LABELS = 2 ** 24;

async function readLabels(dataset: Dataset, name: string, signal: AbortSignal): Promise<Labels> {
	const array = dataset.variables[name] as Stored;
	if (product(array.shape) > MOST_LABELS) throw new Problem("It is too large to read.");
	const dataType = array.dataType === "float16" ? "float32" : undefined;
	const isNumeric = /int|float/.test(array.dataType);
	// Either option keeps a scalar in its array.
	const found = await read(array, null, { signal, dataType, stats: isNumeric });
	const { data } = Object(found);
	const names = isNumeric ? undefined : Array.from(data ?? [found], String);
	return {
		role: roleOf(name, array.attrs),
		attributes: array.attrs,
		names,
		coordinates: isNumeric ? (data as Values) : undefined,
	};
}

async function openGroupOf(source: Source, path: string, signal: AbortSignal) {
	const [group, name] = splitPath(path);
	const options = { signal, pool, cache: source.cache };
	const isListed =
		source.keys.length === 0 && source.entries.some((entry) => entry.path === path) && path !== "/";
	const kind = isListed ? undefined : await kindAt(source.store, path, signal);
	if (!isListed && (!kind || kind.isGroup)) {
		throw new Problem(`There is no array at "${path}" in this store. Choose another.`, {
			isFinal: true,
		});
	}
	const parent = isListed || path === "/" ? undefined : await kindAt(source.store, group, signal);
	if (isListed || (parent?.isGroup && parent.isV2 === kind?.isV2)) {
		const dataset = await openDataset(
			{ store: source.store, path: group },
			{ ...options, variables: [name] },
		);
		return { dataset, name, isAlone: false };
	}
	const store = inGroup(source.store, path, kind?.isV2 ?? false);
	return {
		dataset: await openDataset(store, { ...options, variables: [LONE_NAME] }),
		name: LONE_NAME,
		isAlone: true,
	};
}

export async function openVariable(
	source: Source,
	path: string,
	{ signal }: Context,
): Promise<Variable> {
	const { dataset, name, isAlone } = await openGroupOf(source, path, signal);
	const array = dataset.variables[name] as Stored;
	const { dims, shape, attrs } = array;
	// It throws for an array that cannot be read.
	await packingOf(array);
	if (array.dataType === "string" || shape.includes(0)) {
		const what = shape.includes(0) ? "is empty" : "holds text";
		throw new Problem(`This array ${what}, so there is nothing to draw. Choose another variable.`, {
			isFinal: true,
		});
	}

	const warnings: string[] = [];
	const labelsOf = (own: string) =>
		readLabels(dataset, own, signal).catch((error) => {
			warnings.push(
				`The coordinate "${own}" is not used, so the map may be upside down. ${asProblem(error).message}`,
			);
		});
	async function openAxis(dim: string, dimension: number): Promise<Axis> {
		const size = shape[dimension] as number;
		const isNamed = dim !== `${name}_${dimension}`;
		const shown = isNamed
			? dim
			: (["column", "row"][shape.length - 1 - dimension] ?? `dimension_${dimension}`);
		const hasLabels = `${dataset.variables[dim]?.shape}` === `${size}`;
		const none = {
			role: roleOf(shown, {}),
			coordinates: undefined,
			names: undefined,
			attributes: {},
		};
		return { ...((hasLabels && (await labelsOf(dim))) || none), dimension, name: shown, dim, size };
	}
	const others = textOf(attrs.coordinates)
		.split(" ")
		.flatMap(async (own) => {
			const ownDims = Object.hasOwn(dataset.variables, own) && dataset.variables[own]?.dims;
			const fits = ownDims && !dims.includes(own) && ownDims.every((dim) => dims.includes(dim));
			const labels = fits && (await labelsOf(own));
			return labels ? [{ ...labels, name: own, dims: ownDims }] : [];
		});
	const [axes, auxiliaries] = await Promise.all([
		Promise.all(dims.map(openAxis)),
		Promise.all(others),
	]);
	const title = textOf(attrs.long_name) || path.slice(1) || "Array";
	const variable = {
		source,
		dataset,
		path,
		name,
		array,
		title,
		units: textOf(attrs.units),
		axes,
		auxiliaries: auxiliaries.flat(),
		warnings,
	};
	return axes.length < 2 ? variable : mapped(variable, isAlone);
}

/** An auxiliary coordinate's place in its values, for a cell of the variable. */
export function offsetIn({ dims }: Auxiliary, axes: Axis[], index: number[]): number {
	return dims.reduce((offset, dim) => {
		const { size, dimension } = axes.find((axis) => axis.dim === dim) as Axis;
		return offset * size + (index[dimension] ?? 0);
	}, 0);
}

/** Chooses the map's axes, and says why its rows may not run from north to south. */
function mapped(variable: Variable, isAlone: boolean): Mapped {
	const { axes, auxiliaries, dataset, warnings } = variable;
	const { x, y } = chooseMapped(axes);
	const latitude = auxiliaries.find(
		({ role, dims }) => role === "latitude" && dims.includes(y.dim),
	);
	// Numbers with no units, such as 0, 1, 2, say nothing of north.
	const isPlaced = y.coordinates && (y.role === "latitude" || y.attributes.units);
	if (!isPlaced && latitude?.coordinates) {
		const middle = axes.map(({ size }) => size >> 1);
		const [first = 0, last = 0] = [0, y.size - 1].map((row) =>
			Number(
				valueAt(
					latitude.coordinates as Values,
					offsetIn(latitude, axes, middle.with(y.dimension, row)),
				),
			),
		);
		y.runsNorth = last > first;
		warnings.push(
			`This grid is drawn by index, with north up by its "${latitude.name}". It is not reprojected.`,
		);
	} else if (y.name === y.dim && !Object.hasOwn(dataset.variables, y.dim)) {
		const where = variable.source.keys.length > 0 ? "Open the folder above, if it is there." : "";
		const why = isAlone ? "the array was opened without its group" : "the store has none for it";
		warnings.push(
			`"${y.name}" has no coordinates, since ${why}. Rows are drawn in their stored order, so the map may be upside down. ${where}`,
		);
	}
	return { ...variable, x, y };
}
