/** Writes a field as a Zarr store in memory, laid out as xarray lays out a dataset. */

import { withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import type { Axis } from "../data/axis.ts";
import { indicesOf, type Span, shapeOf } from "../data/field.ts";
import { type Floats, typeOf, type Values } from "../data/values.ts";
import type { Plan } from "./plan.ts";

export type Memory = Map<string, Uint8Array>;

/** What a field is a sample of. */
export interface Subject {
	path: string;
	attributes: Record<string, unknown>;
	axes: Axis[];
	spans: Span[];
}

export const ZSTD = { name: "zstd", configuration: { level: 3, checksum: false } };
const LONGEST_CHUNK = 512;
/** Attributes that stay true of a sample, however it is packed. */
const KEPT = ["long_name", "standard_name", "units", "calendar", "axis", "positive", "source"];

export const chunksFor = (shape: number[]) =>
	shape.map((size) => Math.ceil(size / Math.ceil(size / LONGEST_CHUNK)));

const kept = (attributes: Record<string, unknown>) =>
	Object.fromEntries(
		KEPT.filter((key) => typeof attributes[key] === "string").map((key) => [key, attributes[key]]),
	);

/** Distinct names that are safe as folders: one for each axis, and the variable's last. */
function namesFor({ axes, path }: Subject): string[] {
	const wanted = [...axes.map(({ name }) => name), path.replace(/.*\//, "") || "values"];
	const safe = wanted.map((name) => name.replace(/[^\p{L}\p{N}_-]/gu, "_"));
	return safe.map((name, i) => (safe.indexOf(name) === i ? name : `${name}_${i}`));
}

export function openIn(memory: Memory, name: string) {
	return zarr.open.v3(zarr.root(withScaleOffset(memory, { cf: true })).resolve(name), {
		kind: "array",
	});
}

export async function writeArray(
	memory: Memory,
	name: string,
	values: Values,
	options: Pick<Plan, "attributes"> &
		Partial<Pick<Plan, "codecs" | "fillValue">> & {
			dtype: zarr.DataType;
			shape: number[];
			dimensionNames?: string[];
		},
) {
	const { codecs = [{ name: "bytes", configuration: { endian: "little" } }], shape } = options;
	await zarr.create(zarr.root(memory).resolve(name), {
		...options,
		chunkShape: chunksFor(shape),
		codecs: [...codecs, ZSTD],
	});
	// Opened anew, so that CF attributes apply.
	const array = await openIn(memory, name);
	await write(array, null, values);
	return array;
}

/** Lists the arrays in the group's own document, which saves xarray and this page a search. */
function consolidate(memory: Memory): void {
	const members = [...memory]
		.filter(([key]) => key.endsWith("/zarr.json"))
		.map(([key, bytes]) => [key.split("/")[1], JSON.parse(new TextDecoder().decode(bytes))]);
	const consolidated_metadata = {
		kind: "inline",
		must_understand: false,
		metadata: Object.fromEntries(members),
	};
	const group = { zarr_format: 3, node_type: "group", attributes: {}, consolidated_metadata };
	memory.set("/zarr.json", new TextEncoder().encode(JSON.stringify(group)));
}

export async function writeDataset(subject: Subject, values: Floats, plan: Plan) {
	const memory: Memory = new Map();
	const dimensionNames = namesFor(subject);
	const name = dimensionNames.pop() ?? "";
	for (const [dimension, { coordinates, attributes }] of subject.axes.entries()) {
		const [span, own = ""] = [subject.spans[dimension], dimensionNames[dimension]];
		if (!coordinates || !span) continue;
		const taken = coordinates.slice(0, span.count);
		for (const [position, index] of indicesOf(span).entries())
			taken[position] = coordinates[index] ?? 0;
		await writeArray(memory, own, taken, {
			dtype: typeOf(taken),
			shape: [span.count],
			dimensionNames: [own],
			attributes: kept(attributes),
		});
	}
	const attributes = { ...kept(subject.attributes), ...plan.attributes };
	const array = await writeArray(memory, name, values, {
		dtype: plan.dtype,
		codecs: plan.codecs,
		fillValue: plan.fillValue,
		shape: shapeOf(subject.spans),
		dimensionNames,
		attributes,
	});
	consolidate(memory);
	return { memory, name, array };
}
