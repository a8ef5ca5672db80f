/** One array of a source, with its coordinates and its packing. */

import { packingOf } from "zarr-scale-offset";
import * as zarr from "zarrita";
import type { Context } from "../hooks.ts";
import { asProblem, Problem } from "../problem.ts";
import { type AnyArray, isNumeric, openArray, readValues } from "./arrays.ts";
import { type Axis, chooseMapped, roleOf } from "./axis.ts";
import type { Source } from "./source.ts";
import { textOf } from "./values.ts";

export interface Variable {
	source: Source;
	path: string;
	array: AnyArray;
	packing: Awaited<ReturnType<typeof packingOf>>;
	title: string;
	units: string;
	axes: Axis[];
	x: Axis;
	y: Axis;
	/** What could not be made of the coordinates. */
	warnings: string[];
}

type Coordinates = Pick<Axis, "coordinates" | "names" | "attributes">;
const NONE: Coordinates = { coordinates: undefined, names: undefined, attributes: {} };

/** As in xarray, they are the array of the dimension's name in the nearest group that has one. */
async function readCoordinates(
	source: Source,
	path: string,
	{ name, size }: Pick<Axis, "name" | "size">,
	signal: AbortSignal,
): Promise<Coordinates> {
	const group = path.replace(/\/[^/]*$/, "");
	const array = await openArray(source, `${group}/${name}`, signal);
	if (!array) return group ? readCoordinates(source, group, { name, size }, signal) : NONE;
	if (array.shape.length !== 1 || array.shape[0] !== size) return NONE;
	const found = { ...NONE, attributes: array.attrs };
	if (isNumeric(array)) {
		return { ...found, coordinates: (await readValues(array, null, { signal })).values };
	}
	const { data } = await zarr.get(array, null, { signal });
	return { ...found, names: Array.from(data as Iterable<unknown>, String) };
}

function defaultName(dimension: number, rank: number): string {
	return ["column", "row"][rank - 1 - dimension] ?? `dimension_${dimension}`;
}

export async function openVariable(
	source: Source,
	path: string,
	{ signal }: Context,
): Promise<Variable> {
	const array = await openArray(source, path, signal);
	if (!array) throw new Problem(`There is no array at "${path}" in this store.`);
	const { shape, dtype, attrs, dimensionNames } = array;
	const refuse = (why: string) => new Problem(why, { isFinal: true });
	if (!isNumeric(array)) throw refuse(`The type "${dtype}" is not supported: a map needs numbers.`);
	if (shape.length < 2 || shape.includes(0)) {
		throw refuse(
			`This array has the shape [${shape.join(", ")}], but a map needs rows and columns.`,
		);
	}

	const warnings: string[] = [];
	async function openAxis(size: number, dimension: number): Promise<Axis> {
		const given = textOf(dimensionNames?.[dimension]);
		const name = given || defaultName(dimension, shape.length);
		let found = NONE;
		try {
			if (given && path !== "/")
				found = await readCoordinates(source, path, { name, size }, signal);
		} catch (error) {
			warnings.push(
				`"${name}" is shown by index, not by its coordinates. ${asProblem(error).message}`,
			);
		}
		return { ...found, dimension, name, size, role: roleOf(name, found.attributes) };
	}
	const axes = await Promise.all(shape.map(openAxis));
	return {
		source,
		path,
		array,
		packing: await packingOf(array),
		title: textOf(attrs.long_name) || path.slice(1) || "Array",
		units: textOf(attrs.units),
		axes,
		...chooseMapped(axes),
		warnings,
	};
}
