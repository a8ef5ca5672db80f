/** A store that the user chose, by its address or as a folder. */

import type { Context } from "../hooks.ts";
import { Problem } from "../problem.ts";
import { rootOf } from "./address.ts";
import { cached, type Files, folderFiles } from "./files.ts";
import { hostedFiles } from "./host.ts";
import { type Listing, list } from "./listing.ts";

export const SAMPLE = "sample.zarr";

export interface Source extends Files, Listing {
	/** The path of the array to show unless another is chosen. */
	first: string | undefined;
	/** Drops every byte that was kept, in case some were damaged. */
	forget(): void;
}

async function open(raw: Files, signal: AbortSignal): Promise<Source> {
	const files = { ...raw, ...cached(raw.store) };
	const listing = await list(files, signal);
	if (listing) return { ...files, ...listing, first: listing.entries[0]?.path };
	const doubt = files.doubtAbout(() => true);
	throw new Problem(
		doubt
			? `Asked for zarr.json, .zarray and .zgroup, the host gave ${doubt.answer}. Either no store is there, or it is hidden. Check the address; if it is right, ${doubt.remedy}.`
			: "No Zarr store was found there: it has no zarr.json, .zarray or .zgroup.",
	);
}

/** An array's coordinates lie beside it, so an array is opened through its group if it has one. */
async function throughGroup(root: URL, signal: AbortSignal): Promise<Source> {
	const parent = Object.assign(new URL("..", root), { search: root.search });
	const first = `/${decodeURIComponent(root.pathname.slice(parent.pathname.length, -1))}`;
	return { ...(await open(hostedFiles(parent), signal)), first };
}

export async function openSource(place: string | File[], { signal }: Context): Promise<Source> {
	if (typeof place !== "string") return open(folderFiles(place), signal);
	const root = rootOf(place, location.href);
	const source = await open(hostedFiles(root), signal);
	return source.first === "/" ? throughGroup(root, signal).catch(() => source) : source;
}
