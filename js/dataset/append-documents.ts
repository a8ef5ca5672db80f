/** The documents that tell readers of an append. */

import { type Catalog, type Entry, isIndex, unlessRefused } from "./catalog.ts";
import { parseDocument } from "./core.ts";
import { edited } from "./json-edit.ts";
import { type Documents, type Listing, lineageOf } from "./listing.ts";

const shapeText = ({ shape }: Entry) => `[${shape.join(", ")}]`;

/** Each consolidated document that lists these arrays, with the one that readers go by last. */
export async function listingsOf(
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
	return [folder + (isV2 ? ".zmetadata" : "zarr.json"), edited(bytes, new Map(shapes))];
}

/** An array's own document, and the shape that it has now. */
export interface OwnDocument {
	entry: Entry;
	key: string;
	bytes: Uint8Array;
	shape: number[];
}

export async function ownDocuments(
	documents: Documents,
	{ isV2 }: Catalog,
	entries: Entry[],
): Promise<OwnDocument[]> {
	const found = entries.map(async (entry) => {
		const key = entry.folder + (isV2 ? ".zarray" : "zarr.json");
		const bytes = await documents.bytesAt(key);
		return bytes
			? [{ entry, key, bytes, shape: Object(parseDocument(key, bytes, false).value.shape) }]
			: [];
	});
	return (await Promise.all(found)).flat();
}

/** The documents with the shapes of their entries, in the order in which they are stored. */
export function reshaped(
	own: OwnDocument[],
	listings: Listing[],
	entries: Entry[],
): [string, Uint8Array][] {
	// Without consolidated metadata, the coordinate says how long the dataset is.
	const arrays = own
		.toSorted((a, b) => Number(isIndex(a.entry)) - Number(isIndex(b.entry)))
		.map(({ entry, key, bytes }): [string, Uint8Array] => [
			key,
			edited(bytes, new Map([['["shape"]', shapeText(entry)]])),
		]);
	return [...arrays, ...listings.map((listing) => withShapes(listing, entries))];
}
