/** `createDataset`. */

import type { JsonObject } from "../base/types.ts";
import { toJson } from "./attributes.ts";
import { entryOf } from "./catalog.ts";
import { checkMembers, naming, parseDocument, refuseInput, toText, trafficOf } from "./core.ts";
import { edited } from "./json-edit.ts";
import { Documents, lineageOf, METADATA_TURN, nodeOfV3, placeOf } from "./listing.ts";
import { Member } from "./member.ts";
import { arrayDocument } from "./new-array.ts";
import { arraysOf, each, lengthsOf } from "./new-dataset.ts";
import { datasetOpener } from "./open.ts";
import { Staging } from "./staging.ts";
import type { Dataset, DatasetOptions, DatasetSpec, StoreOrLocation } from "./types.ts";

type Made = [name: string, document: JsonObject][];

const toBytes = (document: unknown) => new TextEncoder().encode(toText(document));

const groupDocument = (attributes: unknown, members?: Made) => ({
	zarr_format: 3,
	node_type: "group",
	attributes,
	...(members && {
		consolidated_metadata: {
			kind: "inline",
			must_understand: false,
			metadata: Object.fromEntries(members),
		},
	}),
});

/** Checks an array's document by opening it, and stages its values, if it has any. */
async function stage(
	chunks: Staging,
	folder: string,
	document: JsonObject,
	values: unknown,
): Promise<void> {
	// Whatever an earlier attempt has left in the store is not built on.
	const store = { ...chunks.store, get: () => undefined };
	const context = {
		store,
		cf: {},
		cache: undefined,
		pool: undefined,
		mayBeRounded: false,
		isCurrent: true,
	};
	const node = nodeOfV3(parseDocument(folder, toBytes(document), false, true).value);
	const member = new Member(context, entryOf(folder, node));
	const { pipeline } = member.open().from;
	const [missing] = pipeline.missingCodecs;
	if (missing)
		refuseInput(`no codec "${missing.name}" is known; add it to zarr.registry, and call register`);
	if (pipeline.layout.elementCodecs.length > 0) pipeline.chain();
	if (values) await member.write(null, values, {});
}

/** @param own The document that would go there. An attempt that died may have stored it already. */
async function checkEmpty(documents: Documents, folder: string, own?: JsonObject): Promise<void> {
	const files = ["zarr.json", ".zgroup", ".zarray", ".zmetadata"];
	const found = await Promise.all(files.map((file) => documents.bytesAt(folder + file)));
	if (found.every((bytes) => !bytes || (own && new TextDecoder().decode(bytes) === toText(own))))
		return;
	refuseInput(
		`there is already a dataset or an array at "${folder}"; open it, or choose an empty place`,
	);
}

/** Python finds a group only through those above it, so each must exist, and list it if it lists any. */
async function parentDocuments(
	documents: Documents,
	folder: string,
	attributes: unknown,
	made: Made,
) {
	const parents = lineageOf(folder).slice(0, -1);
	const found = await Promise.all(parents.map((parent) => documents.folderAt(parent)));
	const changed = parents.map((parent, at): [string, Uint8Array][] => {
		const listing = found[at];
		if (!listing) return [[`${parent}zarr.json`, toBytes(groupDocument({}))]];
		if (listing.isV2 || listing.array)
			refuseInput(`"${parent}" is no v3 group, so a dataset cannot be made inside it`);
		if (!listing.below) return [];
		const members: [string, unknown][] = [
			...parents
				.slice(at + 1)
				.filter((path) => !listing.below?.has(path))
				.map((path): [string, unknown] => [path, groupDocument({}, [])]),
			[folder, groupDocument(attributes, [])],
			...made.map(([name, document]): [string, unknown] => [`${folder + name}/`, document]),
		];
		const pairs = members.map(
			([path, document]) => `${toText(path.slice(parent.length, -1))}:${toText(document)}`,
		);
		return [
			[
				`${parent}zarr.json`,
				edited(listing.bytes, new Map([['["consolidated_metadata","metadata"]', pairs.join()]])),
			],
		];
	});
	return changed.flat().reverse();
}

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
	const { arrays, attrs } = arraysOf(spec);
	const lengths = lengthsOf(arrays);
	const lengthOf = (dim: string) =>
		lengths.get(dim) ??
		refuseInput(`${dim} has no length; give it a coordinate, or give the variable a shape`);
	const made = each(arrays, (_, array) => arrayDocument(array, array.dims.map(lengthOf)));
	const attributes = toJson(attrs);

	const documents = new Documents(store, options.signal);
	const [chunks, own] = [new Staging(store), new Staging(documents.store)];
	const turn = trafficOf(store).queue(METADATA_TURN);
	try {
		await turn.ready;
		await checkEmpty(documents, folder);
		await Promise.all(
			made.map(([name, document]) => checkEmpty(documents, `${folder + name}/`, document)),
		);
		for (const [name, document] of made) {
			own.store.set?.(`${folder + name}/zarr.json`, toBytes(document));
			await naming(name, stage(chunks, `${folder + name}/`, document, arrays.get(name)?.values));
		}
		const parents = await parentDocuments(documents, folder, attributes, made);
		await chunks.flush({ signal: options.signal });
		await own.flush({ signal: options.signal });
		await documents.store.set?.(`${folder}zarr.json`, toBytes(groupDocument(attributes, made)));
		for (const [key, bytes] of parents) await documents.store.set?.(key, bytes);
	} finally {
		turn.leave();
	}
	return open();
}
