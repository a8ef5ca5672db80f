/** From what `createDataset` is given to a list of arrays. */

import type { JsonObject } from "../base/types.ts";
import { coordinatesIn } from "./catalog.ts";
import {
	checkMembers,
	isList,
	isNumericArray,
	isRecord,
	isShape,
	refuseInput,
	typeOfArray,
	within,
} from "./core.ts";
import { checkAttributes } from "./new-array.ts";
import { timeScaleOf } from "./times.ts";
import type { DatasetSpec, VariableSpec } from "./types.ts";

const MEMBERS = [
	"dims",
	"dataType",
	"shape",
	"packing",
	"chunkShape",
	"shardShape",
	"compressor",
	"attrs",
];
/** A coordinate has room to grow in its chunk, which costs next to nothing once it is compressed. */
const [LEAST_LABELS, MOST_LABELS] = [4096, 2 ** 17];

export type NewArray = VariableSpec & { values?: ArrayLike<unknown> };

const looksLikeTime = (label: unknown) =>
	label instanceof Date || (typeof label === "string" && /^\d{4}-\d\d-\d\d($|T\d\d)/.test(label));

function typeOfLabels(values: ArrayLike<unknown>, attrs: JsonObject): string {
	if (typeof timeScaleOf(attrs) === "object") return "int64";
	if (isNumericArray(values)) return typeOfArray(values);
	const kinds: JsonObject = { string: "string", boolean: "bool", bigint: "int64" };
	return `${kinds[typeof values[0]] ?? "float64"}`;
}

/** @param isUnused Whether it is only named in a `coordinates` attribute, and is no dimension. */
function coordinateOf(name: string, given: unknown, isUnused: boolean): NewArray {
	const spec = isRecord(given) ? given : { values: given };
	checkMembers(spec, "a coordinate", ["values", ...MEMBERS]);
	const isMany = isList(spec.values);
	const values = (isMany ? spec.values : [spec.values]) as unknown[];
	let attrs = checkAttributes(spec.attrs);
	const isTime =
		values.some(looksLikeTime) && values.every((label) => label === null || looksLikeTime(label));
	if (isTime && spec.dataType !== "string" && attrs.units === undefined) {
		const hasDigits = (pattern: RegExp) =>
			values.some((label) => pattern.test(JSON.stringify(label)));
		const prefix = hasDigits(/\.\d{6,}[1-9]/) ? "nano" : hasDigits(/\.\d*[1-9]/) ? "micro" : "";
		attrs = {
			units: `${prefix}seconds since 1970-01-01`,
			calendar: "proleptic_gregorian",
			...attrs,
		};
	}
	const scale = timeScaleOf(attrs);
	if (isTime && typeof scale === "string") refuseInput(scale);
	const dims = (spec.dims ??
		(!isMany || (isUnused && values.length === 1) ? [] : [name])) as string[];
	const room = `${dims}` === name && {
		shape: [values.length],
		chunkShape: [Math.min(Math.max(values.length, LEAST_LABELS), MOST_LABELS)],
	};
	return {
		dataType: typeOfLabels(values, attrs),
		...room,
		...spec,
		...(room && { shape: room.shape }),
		dims,
		attrs,
		values,
	};
}

function checked(name: string, array: NewArray): NewArray {
	if (/^(\.*|zarr\.json|__.*)$|[/\\]/s.test(name)) refuseInput("an array cannot have that name");
	const { dims, shape } = array;
	if (!Array.isArray(dims) || !dims.every((dim) => typeof dim === "string" && dim))
		refuseInput("dims must be a list of names");
	if (shape !== undefined && !(isShape(shape) && shape.length === dims.length))
		refuseInput("shape must have a length for each of dims");
	return array;
}

export function each<Given, Result>(
	given: Iterable<[string, Given]>,
	make: (name: string, one: Given) => Result,
) {
	return Array.from(given, ([name, one]): [string, Result] => {
		try {
			return [name, make(name, one)];
		} catch (error) {
			throw within(name, error);
		}
	});
}

export function arraysOf({ coords = {}, variables = {}, attrs }: DatasetSpec) {
	if (!isRecord(coords) || !isRecord(variables))
		refuseInput("coords and variables are given by name");
	const data = each(Object.entries(variables), (name, spec) => {
		checkMembers(spec, "a variable", MEMBERS);
		if (Object.hasOwn(coords, name)) refuseInput("it is among both coords and variables");
		return checked(name, { ...spec });
	});
	const used = new Set(data.flatMap(([, { dims }]) => dims));
	const named = new Set(
		[attrs, ...data.map(([, spec]) => spec.attrs)].flatMap((own) =>
			coordinatesIn(checkAttributes(own)),
		),
	);
	const labels = each(Object.entries(coords), (name, given) =>
		checked(name, coordinateOf(name, given, named.has(name) && !used.has(name))),
	);
	// xarray knows a coordinate that is no dimension by the variables that name it.
	const unnamed = new Set(labels.flatMap(([name, { dims }]) => (`${dims}` === name ? [] : name)));
	for (const [, spec] of data) {
		const own = labels.filter(
			([name, { dims }]) => `${dims}` !== name && dims.every((dim) => spec.dims.includes(dim)),
		);
		const all = new Set([
			...coordinatesIn(checkAttributes(spec.attrs)),
			...own.map(([name]) => name),
		]);
		for (const [name] of own) unnamed.delete(name);
		if (own.length > 0) spec.attrs = { ...spec.attrs, coordinates: [...all].join(" ") };
	}
	const arrays = new Map([...labels, ...data]);
	const scalar = [...used].find((dim) => arrays.get(dim)?.dims.length === 0);
	if (scalar) refuseInput(`${scalar} is both a dimension and a scalar; give its labels as a list`);
	const coordinates = [...new Set([...coordinatesIn(checkAttributes(attrs)), ...unnamed])].join(
		" ",
	);
	return { arrays, attrs: { ...attrs, ...(unnamed.size > 0 && { coordinates }) } };
}

/** A coordinate gives its dimension's length, and any `shape` the others'. */
export function lengthsOf(arrays: Map<string, NewArray>): Map<string, number> {
	const lengths = new Map<string, number>();
	each(arrays, (_, { dims, shape, values }) => {
		for (const [axis, length] of (
			shape ?? (values && dims.length === 1 ? [values.length] : [])
		).entries()) {
			const dim = dims[axis] as string;
			if ((lengths.get(dim) ?? length) !== length)
				refuseInput(`it has ${length} cells along ${dim}, which has ${lengths.get(dim)}`);
			lengths.set(dim, length);
		}
	});
	return lengths;
}
