/** `createDataset`. */

import type { JsonObject } from "../base/types.ts";
import { toJson } from "./attributes.ts";
import { coordinatesIn, entryOf } from "./catalog.ts";
import {
	checkMembers,
	elementCount,
	isNumericArray,
	isRecord,
	isShape,
	naming,
	parseDocument,
	refuseInput,
	toText,
	typeOfArray,
	within,
} from "./core.ts";
import { Documents, nodeOfV3, placeOf } from "./listing.ts";
import { Member } from "./member.ts";
import { arrayDocument, checkAttributes } from "./new-array.ts";
import { datasetOpener } from "./open.ts";
import { Staging } from "./staging.ts";
import { timeScaleOf } from "./times.ts";
import type {
	Dataset,
	DatasetOptions,
	DatasetSpec,
	StoreOrLocation,
	VariableSpec,
} from "./types.ts";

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

type NewArray = VariableSpec & { values?: ArrayLike<unknown> };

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
	const isList = Array.isArray(spec.values) || isNumericArray(spec.values);
	const values = (isList ? spec.values : [spec.values]) as unknown[];
	let attrs = checkAttributes(spec.attrs);
	const isTime =
		values.some(looksLikeTime) && values.every((label) => label === null || looksLikeTime(label));
	if (isTime && spec.dataType !== "string" && attrs.units === undefined) {
		const isFine = values.some((label) => /\.\d*[1-9]/.test(JSON.stringify(label)));
		attrs = {
			units: `${isFine ? "micro" : ""}seconds since 1970-01-01`,
			calendar: "proleptic_gregorian",
			...attrs,
		};
	}
	const scale = timeScaleOf(attrs);
	if (isTime && typeof scale === "string") refuseInput(scale);
	const dims = (spec.dims ??
		(!isList || (isUnused && values.length === 1) ? [] : [name])) as string[];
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

function each<Given, Result>(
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

function arraysOf({ coords = {}, variables = {}, attrs }: DatasetSpec): Map<string, NewArray> {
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
	for (const [, spec] of data) {
		const own = labels.filter(
			([name, { dims }]) => `${dims}` !== name && dims.every((dim) => spec.dims.includes(dim)),
		);
		const all = new Set([
			...coordinatesIn(checkAttributes(spec.attrs)),
			...own.map(([name]) => name),
		]);
		if (own.length > 0) spec.attrs = { ...spec.attrs, coordinates: [...all].join(" ") };
	}
	return new Map([...labels, ...data]);
}

/** A coordinate gives its dimension's length, and any `shape` the others'. */
function lengthsOf(arrays: Map<string, NewArray>): Map<string, number> {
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

const toBytes = (document: unknown) => new TextEncoder().encode(toText(document));

/** Creates a consolidated v3 group that xarray opens. It stores nothing unless all of it is valid. */
export async function createDataset(
	storeOrLocation: StoreOrLocation,
	spec: DatasetSpec,
	options: Omit<DatasetOptions, "variables"> = {},
): Promise<Dataset> {
	checkMembers(spec, "createDataset", ["coords", "variables", "attrs"]);
	checkMembers(options, "createDataset's options", ["cf", "cache", "pool", "signal"]);
	const place = placeOf(storeOrLocation);
	const { store, folder } = place;
	const open = datasetOpener(place, options);
	const arrays = arraysOf(spec);
	const lengths = lengthsOf(arrays);
	const lengthOf = (dim: string) =>
		lengths.get(dim) ??
		refuseInput(`${dim} has no length; give it a coordinate, or give the variable a shape`);
	const made = each(arrays, (_, array) => arrayDocument(array, array.dims.map(lengthOf)));

	const documents = new Documents(store, options.signal);
	const [chunks, own] = [new Staging(store), new Staging(documents.store)];
	// Whatever an earlier attempt has left in the store is not built on.
	const context = {
		store: { ...chunks.store, get: () => undefined },
		cf: {},
		cache: undefined,
		pool: undefined,
		mayBeRounded: false,
	};
	for (const [name, document] of made) {
		const [key, bytes] = [`${folder + name}/zarr.json`, toBytes(document)];
		own.store.set?.(key, bytes);
		const member = new Member(
			context,
			entryOf(`${folder + name}/`, nodeOfV3(parseDocument(key, bytes, false, true).value)),
		);
		const { values } = arrays.get(name) as NewArray;
		const { pipeline } = member.open().from;
		if (pipeline.missingCodecs[0])
			refuseInput(
				`${name}: no codec "${pipeline.missingCodecs[0].name}" is known; add it to zarr.registry, and call register`,
			);
		if (pipeline.layout.elementCodecs.length > 0)
			await naming(name, (async () => pipeline.chain())());
		if (values && elementCount(member.entry.shape) + values.length > 0)
			await naming(name, member.write(null, values, {}));
	}

	const isTaken = await Promise.all(
		["zarr.json", ".zgroup", ".zarray", ".zmetadata"].map((file) =>
			documents.bytesAt(folder + file),
		),
	);
	if (isTaken.some(Boolean))
		refuseInput(
			`there is already a dataset or an array at "${folder}"; open it, or choose an empty place`,
		);
	const consolidated = {
		kind: "inline",
		must_understand: false,
		metadata: Object.fromEntries(made),
	};
	const group = {
		zarr_format: 3,
		node_type: "group",
		attributes: toJson(checkAttributes(spec.attrs)),
		consolidated_metadata: consolidated,
	};
	const bytes = toBytes(group);
	await chunks.flush({ signal: options.signal });
	await own.flush({ signal: options.signal });
	await documents.store.set?.(`${folder}zarr.json`, bytes);
	return open();
}
