/** Which arrays a store holds, and which of them are worth drawing. */

import { withScaleOffset } from "zarr-scale-offset";
import type * as zarr from "zarrita";
import { METADATA_FILE } from "./address.ts";
import type { Files } from "./files.ts";
import { textOf } from "./values.ts";

/** The members of any metadata document that a listing looks at. None can be relied on. */
interface Document {
	node_type?: unknown;
	shape?: unknown;
	dtype?: unknown;
	data_type?: unknown;
	attributes?: Record<string, unknown> | null;
	metadata?: Documents | null;
	consolidated_metadata?: { metadata?: Documents | null } | null;
}
type Documents = Record<string, Document | null | undefined>;

export interface Entry {
	path: string;
	/** Not a coordinate, a bounds array, or anything that cannot be drawn. */
	isMap: boolean;
}

export interface Listing {
	version: 2 | 3;
	/** Maps first. Empty for a group that does not list its members. */
	entries: Entry[];
}

const BOUNDS = /_(bnds|bounds|vertices)$/;
const NUMERIC = /^(u?int\d|float\d|[<>|=]?[iuf]\d)/;

function entriesOf(documents: Documents): Entry[] {
	const arrays = Object.entries(documents).flatMap(([key, document]) => {
		const isArray =
			key.endsWith("/.zarray") || (key.endsWith("/zarr.json") && document?.node_type !== "group");
		if (!isArray) return [];
		const folder = key.replace(METADATA_FILE, "");
		const attributes = { ...documents[`${folder}/.zattrs`], ...document?.attributes };
		return [
			{ ...document, path: folder || "/", attributes: attributes as Record<string, unknown> },
		];
	});
	const helpers = new Set(
		arrays.flatMap(({ attributes: { bounds, climatology, coordinates } }) =>
			[bounds, climatology, coordinates].flatMap((names) => textOf(names).split(" ")),
		),
	);
	return arrays
		.map(({ path, shape, dtype, data_type }) => {
			const rank = Array.isArray(shape) ? shape.length : 0;
			const isHelper = path !== "/" && (helpers.has(path.replace(/.*\//, "")) || BOUNDS.test(path));
			const isMap = rank >= 2 && !isHelper && NUMERIC.test(textOf(dtype ?? data_type));
			return { path, isMap };
		})
		.sort((a, b) => Number(b.isMap) - Number(a.isMap) || a.path.localeCompare(b.path, "en"));
}

/** Undefined if there is no store. */
export async function list(files: Files, signal: AbortSignal): Promise<Listing | undefined> {
	// The wrapper puts right the bare NaN that Python writes, on which `JSON.parse` fails.
	const store = withScaleOffset(files.store);
	async function parse(key: string): Promise<Document | undefined> {
		const bytes = await store.get(key as zarr.AbsolutePath, { signal });
		return bytes && JSON.parse(new TextDecoder().decode(bytes));
	}

	// A broken array is listed all the same, and says what is wrong when it is chosen.
	const documents: Documents = {};
	for (const key of files.keys.filter((key) => METADATA_FILE.test(key))) {
		documents[key] = await parse(key).catch(() => undefined);
	}
	const add = (members: Documents | null | undefined, suffix = "") => {
		for (const [name, member] of Object.entries(members ?? {})) {
			documents[`/${name.replace(/^\//, "")}${suffix}`] ??= member;
		}
	};

	const root = await parse("/zarr.json");
	if (root) {
		add({ "zarr.json": root });
		add(root.consolidated_metadata?.metadata, "/zarr.json");
		return { version: 3, entries: entriesOf(documents) };
	}
	const [consolidated, array, group] = await Promise.all(
		["/.zmetadata", "/.zarray", "/.zgroup"].map(parse),
	);
	add(consolidated?.metadata);
	if (array) add({ ".zarray": array });
	const entries = entriesOf(documents);
	if (entries.length === 0 && !group && !consolidated) return undefined;
	const isV3Folder = files.keys.some((key) => key.endsWith("/zarr.json"));
	return { version: isV3Folder ? 3 : 2, entries };
}
