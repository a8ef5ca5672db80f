/** Which arrays make up a dataset: the group's own, and the coordinates that it inherits. */

import type { JsonObject } from "../base/types.ts";
import { CodecError, isShape, refuseInput } from "./core.ts";
import { type Documents, type Listing, lineageOf, type Node } from "./listing.ts";

/** An array, as its documents describe it. */
export interface Entry extends Node {
	array: JsonObject;
	name: string;
	folder: string;
	dims: string[];
	shape: number[];
}

export interface Catalog {
	attributes: JsonObject;
	isV2: boolean;
	entries: Entry[];
	groups: string[];
	/** The consolidated metadata that they came from, if any. */
	listing: Listing | undefined;
}

export function entryOf(folder: string, { array = {}, attributes }: Node): Entry {
	const name = folder.split("/").at(-2) as string;
	const shape = isShape(array.shape) ? array.shape : [];
	const names = array.dimension_names ?? attributes._ARRAY_DIMENSIONS;
	const dims = shape.map((_, axis) => {
		const given = Array.isArray(names) && names.length === shape.length && names[axis];
		return typeof given === "string" && given ? given : `${name}_${axis}`;
	});
	return { array, attributes, name, folder, dims, shape };
}

export const isIndex = ({ name, dims }: Entry) => dims.length === 1 && dims[0] === name;

export function entriesIn(
	listing: Listing | undefined,
	accepts: (parent: string) => boolean,
): Entry[] {
	return Array.from(listing?.below ?? []).flatMap(([folder, node]) => {
		const parent = folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
		return node.array && parent !== folder && accepts(parent) ? entryOf(folder, node) : [];
	});
}

export const coordinatesIn = ({ coordinates }: JsonObject) =>
	typeof coordinates === "string" ? coordinates.split(/\s+/).filter(Boolean) : [];

/** A key that may well be missing, which some hosts answer with a refusal. */
export function unlessRefused<T>(
	documents: Documents,
	finding: Promise<T>,
): Promise<T | undefined> {
	return finding.catch((error) => {
		if (documents.signal?.aborted || !/\b40[13]\b/.test(error?.message)) throw error;
		return undefined;
	});
}

/** As in Python, the root's consolidated metadata speaks for all the groups that it lists. */
async function groupAt(documents: Documents, folder: string) {
	const root =
		folder === "/" ? undefined : await unlessRefused(documents, documents.folderAt("/", true));
	const listed = root?.below?.get(folder);
	if (root && listed) return { node: listed, isV2: root.isV2, listing: root };
	const own = await documents.folderAt(folder);
	if (!own)
		refuseInput(
			`there is no Zarr group at "${folder}"; pass the store or location that has its zarr.json or .zgroup`,
		);
	if (own.below || own.array) return { node: own, isV2: own.isV2, listing: own.below && own };
	const between = lineageOf(folder)
		.slice(1, -1)
		.map((each) => unlessRefused(documents, documents.folderAt(each, true)));
	const listing = (await Promise.all(between)).find((each) => each?.below?.has(folder));
	return { node: own, isV2: own.isV2, listing };
}

/**
 * @param given The arrays to take. Left out, they are all that the group lists.
 * @param prefersAll Whether `given` is only for a group that lists none.
 */
export async function catalogOf(
	documents: Documents,
	folder: string,
	given?: readonly string[],
	prefersAll = false,
): Promise<Catalog> {
	const { node, isV2, listing } = await groupAt(documents, folder);
	const names = prefersAll && listing ? undefined : given;
	if (node.array)
		refuseInput(
			`"${folder}" is an array, not a group; pass the group that holds it, and name it in variables`,
		);
	const ancestors = lineageOf(folder).slice(0, -1).reverse();
	const isListed = (parent: string) => listing !== undefined && parent.startsWith(listing.folder);
	async function find(parent: string, name: string): Promise<Entry | undefined> {
		const own = `${parent + name}/`;
		const found = isListed(parent) ? listing?.below?.get(own) : await documents.arrayAt(own, isV2);
		return found?.array && entryOf(own, found);
	}

	const contents = documents.contents?.().flatMap(({ path, kind }) => {
		const name = path.slice(folder.length);
		return kind === "array" && path.startsWith(folder) && !name.includes("/") ? name : [];
	});
	const wanted = names ?? (listing ? undefined : contents);
	if (!wanted && !listing) {
		const reason = `the group at "${folder}" has no consolidated metadata, and so does not list its arrays`;
		throw new CodecError("invalid_config", `${reason}; name them, as in { variables: ["t2m"] }`);
	}
	const named = async (name: string) =>
		(await find(folder, name)) ?? refuseInput(`the group at "${folder}" has no array "${name}"`);
	const own = wanted
		? await Promise.all(wanted.map(named))
		: entriesIn(listing, (parent) => parent === folder);
	const entries = new Map(own.map((entry) => [entry.name, entry]));

	const lengths = new Map(
		own.flatMap(({ dims, shape }) => dims.map((dim, axis) => [dim, shape[axis]] as const)),
	);
	const fits = (entry: Entry) =>
		isIndex(entry) && (lengths.get(entry.name) ?? entry.shape[0]) === entry.shape[0];
	async function findCoordinate(name: string): Promise<Entry | undefined> {
		for (const parent of [folder, ...ancestors]) {
			const found = await unlessRefused(documents, find(parent, name));
			if (found && (parent === folder || fits(found))) return found;
		}
		return undefined;
	}
	const mentioned = new Set([
		...own.flatMap(({ dims, attributes }) => [...dims, ...coordinatesIn(attributes)]),
		...coordinatesIn(node.attributes),
		...(names
			? []
			: entriesIn(listing, (parent) => ancestors.includes(parent))
					.filter(isIndex)
					.map(({ name }) => name)),
	]);
	const missing = [...mentioned].filter((name) => !entries.has(name) && !/\/|^\.\.?$/.test(name));
	for (const entry of await Promise.all(missing.map(findCoordinate)))
		if (entry) entries.set(entry.name, entry);
	const groups = Array.from(listing?.below ?? []).flatMap(([path, { array }]) =>
		!array && path.startsWith(folder)
			? (/^([^/]+)\/$/.exec(path.slice(folder.length))?.[1] ?? [])
			: [],
	);
	return { attributes: node.attributes, isV2, entries: withBoundsUnits(entries), groups, listing };
}

/** In CF, the bounds of a time need not repeat its units. */
function withBoundsUnits(entries: Map<string, Entry>): Entry[] {
	for (const {
		attributes: { bounds, units, calendar },
	} of entries.values()) {
		const entry = typeof bounds === "string" && / since /.test(`${units}`) && entries.get(bounds);
		if (entry)
			entry.attributes = {
				units,
				...(calendar !== undefined && { calendar }),
				...entry.attributes,
			};
	}
	return [...entries.values()];
}
