/**
 * `append`. It packs everything before it stores anything. Then come the chunks, which lie past the
 * old end where no reader looks, and last of all the one document that gives readers the length.
 */

import type { NumericArray, Scalar } from "../base/types.ts";
import type { WriteOptions } from "../io/write.ts";
import { type Axis, directionOf, loadAxis } from "./axis.ts";
import {
	type Catalog,
	catalogOf,
	type Entry,
	entriesIn,
	isIndex,
	unlessRefused,
} from "./catalog.ts";
import {
	CodecError,
	checkOptions,
	elementCount,
	isChunk,
	isNumericArray,
	isRecord,
	naming,
	parseDocument,
	refuseInput,
	trafficOf,
	unlessAborted,
	writeSelection,
} from "./core.ts";
import { replaceLists } from "./json-edit.ts";
import { Documents, type Listing, lineageOf } from "./listing.ts";
import { type Context, Member } from "./member.ts";
import { listed } from "./snapshot.ts";
import { Staging } from "./staging.ts";
import { heldAs, storable } from "./values.ts";

export interface Opened {
	context: Context;
	folder: string;
	/** The `variables` that it was opened with. */
	names: readonly string[] | undefined;
}

const lengthOf = ({ dims, shape }: Entry, dim: string) => shape[dims.indexOf(dim)] as number;
const isList = (value: unknown): value is ArrayLike<unknown> =>
	Array.isArray(value) || isNumericArray(value);

function arraysOn(
	catalog: Catalog,
	folder: string,
	dim: string,
	values: Record<string, unknown>,
): Entry[] {
	const entries = catalog.entries.filter(({ dims }) => dims.includes(dim));
	if (entries.length === 0)
		refuseInput(
			`there is no dimension ${dim}; there are ${listed(new Set(catalog.entries.flatMap(({ dims }) => dims)))}`,
		);
	const below = entriesIn(
		catalog.listing,
		(parent) => parent !== folder && parent.startsWith(folder),
	);
	const hasOwn = (entry: Entry) =>
		below.some(
			(other) =>
				isIndex(other) &&
				other.name === dim &&
				entry.folder.startsWith(other.folder.slice(0, -dim.length - 1)),
		);
	const shared =
		entries.find((entry) => !entry.folder.startsWith(folder)) ??
		below.find((entry) => entry.dims.includes(dim) && !hasOwn(entry));
	if (shared)
		refuseInput(
			`${dim} is shared with "${shared.folder}" in another group, which would be left behind`,
		);
	const names = entries.map(({ name }) => name);
	const stray = Object.keys(values).find((name) => !names.includes(name));
	if (stray !== undefined)
		refuseInput(`${stray} is no array on ${dim}; those are ${listed(names)}`);
	const left = names.filter((name) => !Object.hasOwn(values, name) || values[name] === undefined);
	if (left.length > 0)
		refuseInput(
			`append needs a value for every array on ${dim}, and has none for ${listed(left)}; NaN marks one as missing`,
		);
	const twice = entries.find(({ dims }) => dims.indexOf(dim) !== dims.lastIndexOf(dim));
	if (twice) refuseInput(`${twice.name} has ${dim} twice, and so cannot grow along it`);
	return entries;
}

/** The steps that are added: the labels, or else what the first list of values holds. */
function countOf(entries: Entry[], dim: string, values: Record<string, unknown>): number {
	for (const entry of entries.toSorted((a, b) => Number(b.name === dim) - Number(a.name === dim))) {
		const value = values[entry.name];
		const cells = isChunk(value)
			? elementCount(value.shape)
			: isList(value)
				? value.length
				: undefined;
		const perStep = elementCount(entry.shape.filter((_, axis) => entry.dims[axis] !== dim));
		if (entry.name === dim) return cells ?? 1;
		if (cells !== undefined && perStep > 0) return Math.ceil(cells / perStep);
	}
	return 1;
}

/** Refuses labels that would leave a sorted coordinate unsorted, or that text has already. */
function checkContinues(coordinate: Member, old: Axis, given: unknown): void {
	const stored = storable(coordinate.variable, isList(given) || isChunk(given) ? given : [given]);
	const added = (isChunk(stored) ? stored.data : stored) as NumericArray;
	if (Array.isArray(old.values)) {
		const seen = new Set<unknown>(old.values);
		const repeat = Array.from(added as ArrayLike<unknown>).find(
			(label) => seen.has(label) || !seen.add(label),
		);
		if (repeat !== undefined && old.dataType === "string")
			refuseInput(`${old.name} already has ${repeat}`);
		return;
	}
	if (old.direction === 0) return;
	const last = Array.from(old.values.subarray(-1) as ArrayLike<Scalar>);
	const joined = [
		...last,
		...Array.from(added as ArrayLike<Scalar>, (value) => heldAs(old.dataType, value)),
	];
	const direction =
		old.length > 1 || old.time ? old.direction : directionOf(joined.slice(0, 2) as never);
	const follows = (at: number) =>
		directionOf(joined.slice(at - 1, at + 1) as never) === (direction || NaN);
	const wrong = joined.findIndex((_, at) =>
		at > 0 ? !follows(at) : directionOf(joined.slice(0, 1) as never) === 0,
	);
	if (wrong < 0) return;
	const shown = (at: number) => (old.time ? old.time.spell(joined[at] as Scalar) : joined[at]);
	const after = wrong > 0 ? ` after ${shown(wrong - 1)}` : "";
	refuseInput(
		`${shown(wrong)} does not continue ${old.name}${after}; to change cells that are there, use write`,
	);
}

function grown(entry: Entry, dim: string, length: number): Entry {
	const shape = entry.shape.map((size, axis) => (entry.dims[axis] === dim ? length : size));
	return { ...entry, shape, array: { ...entry.array, shape } };
}

const shapeText = ({ shape }: Entry) => `[${shape.join(", ")}]`;

/** Each consolidated document that lists these arrays, with the one that readers go by last. */
async function listingsOf(
	documents: Documents,
	{ listing, isV2 }: Catalog,
	folder: string,
): Promise<Listing[]> {
	const others = lineageOf(folder).filter((each) => listing && each !== listing.folder);
	const found = await Promise.all(
		others.map((each) => unlessRefused(documents, documents.folderAt(each, true))),
	);
	return [...found, listing].filter(
		(each): each is Listing => each?.below !== undefined && each.isV2 === isV2,
	);
}

function withShapes(
	{ folder, isV2, bytes }: Listing,
	entries: Entry[],
): [key: string, bytes: Uint8Array] {
	const shapes = entries.map((entry): [string, string] => {
		const path = entry.folder.slice(folder.length, -1);
		const keys = isV2
			? ["metadata", `${path}/.zarray`]
			: ["consolidated_metadata", "metadata", path];
		return [JSON.stringify([...keys, "shape"]), shapeText(entry)];
	});
	return [folder + (isV2 ? ".zmetadata" : "zarr.json"), replaceLists(bytes, new Map(shapes))];
}

/** The documents that say the new length, in the order in which they are stored. */
async function documentsFor(
	documents: Documents,
	catalog: Catalog,
	folder: string,
	entries: Entry[],
) {
	// Without consolidated metadata, the coordinate says how long the dataset is.
	const ordered = entries.toSorted((a, b) => Number(isIndex(a)) - Number(isIndex(b)));
	const own = ordered.map(async (entry): Promise<[string, Uint8Array][]> => {
		const key = entry.folder + (catalog.isV2 ? ".zarray" : "zarr.json");
		const bytes = await documents.bytesAt(key);
		// A document that is broken would be damaged further.
		if (bytes) parseDocument(key, bytes, false);
		return bytes ? [[key, replaceLists(bytes, new Map([['["shape"]', shapeText(entry)]]))]] : [];
	});
	const [arrays, listings] = await Promise.all([
		Promise.all(own),
		listingsOf(documents, catalog, folder),
	]);
	return [...arrays.flat(), ...listings.map((listing) => withShapes(listing, entries))];
}

/** Resolves to the dataset's new catalog. */
export async function append(
	{ context, folder, names }: Opened,
	dim: string,
	values: unknown,
	options: WriteOptions,
): Promise<Catalog> {
	checkOptions(options, "pool");
	if (!isRecord(values))
		refuseInput(`append takes values by name, as in { ${dim}: labels, t2m: values }`);
	const { store } = context;
	const documents = new Documents(store, options.signal);
	if (documents.contents)
		refuseInput("append needs the store itself, not withConsolidatedMetadata's view of it");
	const staging = new Staging(store);
	const catalog = await catalogOf(
		documents,
		folder,
		names && [...names, ...Object.keys(values)],
		true,
	);
	const entries = arraysOn(catalog, folder, dim, values);

	const coordinate = entries.find((entry) => isIndex(entry));
	const start = coordinate?.shape[0] ?? Math.min(...entries.map((entry) => lengthOf(entry, dim)));
	// An append that died may have left some arrays longer, but not in consolidated metadata.
	const uneven = entries.find(
		(entry) => lengthOf(entry, dim) < start || (catalog.listing && lengthOf(entry, dim) > start),
	);
	if (uneven)
		throw new CodecError(
			"invalid_config",
			`${uneven.name} has ${lengthOf(uneven, dim)} cells along ${dim}, which has ${start}`,
		);
	const stop = start + countOf(entries, dim, values);
	const longer = entries.map((entry) => grown(entry, dim, stop));

	const turns = entries.map((entry) => trafficOf(store).queue(entry.folder));
	try {
		await unlessAborted(Promise.all(turns.map(({ ready }) => ready)), options.signal);
		if (coordinate) {
			const member = new Member(context, coordinate);
			checkContinues(member, await unlessAborted(loadAxis(member), options.signal), values[dim]);
		}
		const { onProgress: _, ...packing } = options;
		for (const entry of longer) {
			const member = new Member({ ...context, store: staging.store }, entry);
			const selection = entry.dims.map((each) => (each === dim ? { start, stop } : null));
			const pack = async () =>
				writeSelection(
					{
						array: member.open().from,
						selection,
						value: storable(member.variable, values[entry.name]),
					},
					packing,
				);
			await naming(entry.name, pack());
		}
		const changed = await documentsFor(documents, catalog, folder, longer);
		await staging.flush(options);
		for (const [key, bytes] of changed) {
			options.signal?.throwIfAborted();
			await documents.store.set?.(key, bytes);
		}
	} finally {
		for (const turn of turns) turn.leave();
	}
	const byName = new Map(longer.map((entry) => [entry.name, entry]));
	return { ...catalog, entries: catalog.entries.map((entry) => byName.get(entry.name) ?? entry) };
}
