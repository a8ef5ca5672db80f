/** What a field is a sample of, as plain data that a worker can write. */

import { type DatasetSpec, decodeTimes } from "zarr-scale-offset/dataset";
import { dateAt, type Labels } from "../data/axis.ts";
import { indicesOf, type Span, shapeOf } from "../data/field.ts";
import { typeOf, type Values, valueAt } from "../data/values.ts";
import { type Auxiliary, offsetIn, type Variable } from "../data/variable.ts";

export interface Subject {
	name: string;
	dims: string[];
	spans: Span[];
	attrs: Record<string, unknown>;
	coords: NonNullable<DatasetSpec["coords"]>;
}

/** Attributes that stay true of a sample, however it is packed. */
const KEPT = [
	"long_name",
	"standard_name",
	"units",
	"calendar",
	"axis",
	"positive",
	"source",
	"dtype",
];

const kept = (attributes: Record<string, unknown>) =>
	Object.fromEntries(
		KEPT.filter((key) => typeof attributes[key] === "string").map((key) => [key, attributes[key]]),
	);

function sampleOf(labels: Labels, offsets: number[]) {
	const { coordinates, names } = labels;
	const attrs = kept(labels.attributes);
	if (!coordinates)
		return { values: offsets.map((at) => names?.[at] ?? ""), dataType: "string", attrs };
	const values = new (coordinates.constructor as Float64ArrayConstructor)(offsets.length) as Values;
	for (const [position, at] of offsets.entries()) values[position] = valueAt(coordinates, at);
	if (dateAt(labels, valueAt(values, 0)) === undefined)
		return { values, dataType: typeOf(values), attrs };
	// As labels, times get units that xarray reads, whatever they had.
	const { units: _, ...others } = attrs;
	const times = decodeTimes(values, labels.attributes);
	// NaT alone does not show that it is a time.
	const units = !times.some(Boolean) && { units: "seconds since 1970-01-01" };
	return { values: times, attrs: { calendar: "standard", ...others, ...units } };
}

export function subjectOf({ name, axes, auxiliaries, array }: Variable, spans: Span[]): Subject {
	const wanted = [...axes.map((axis) => axis.name), ...auxiliaries.map((each) => each.name), name];
	const safe = wanted.map((each) => each.replace(/[^\p{L}\p{N}_-]/gu, "_").replace(/^__+/, "_"));
	const names = safe.map((each, at) => (safe.indexOf(each) === at ? each : `${each}_${at}`));
	const all: Auxiliary[] = [...axes.map((axis) => ({ ...axis, dims: [axis.dim] })), ...auxiliaries];

	const coords = all.flatMap((coordinate, at) => {
		if (!coordinate.coordinates && !coordinate.names) return [];
		const own = coordinate.dims.map((dim) => axes.findIndex((axis) => axis.dim === dim));
		const cells = own.reduce(
			(partial, axis) =>
				partial.flatMap((index) =>
					indicesOf(spans[axis] as Span).map((each) => index.with(axis, each)),
				),
			[axes.map(() => 0)],
		);
		const sample = sampleOf(
			coordinate,
			cells.map((index) => offsetIn(coordinate, axes, index)),
		);
		const shape = shapeOf(own.map((axis) => spans[axis] as Span));
		return [[names[at], { ...sample, shape, dims: own.map((axis) => names[axis]) }]];
	});
	return {
		name: names.at(-1) as string,
		dims: names.slice(0, axes.length),
		spans,
		attrs: kept(array.attrs),
		coords: Object.fromEntries(coords),
	};
}
