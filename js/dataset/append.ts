/**
 * `append`. It packs everything before it stores anything. Then come the chunks, which lie past the
 * old end where no reader looks, and last of all the one document that gives readers the length.
 */

import type { WriteOptions } from "../io/write.ts";
import { arraysOn, checkContinues, countOf, labelsOf, lengthOf } from "./append-checks.ts";
import { listingsOf, ownDocuments, reshaped } from "./append-documents.ts";
import { loadAxis } from "./axis.ts";
import { type Catalog, catalogOf, type Entry, isIndex } from "./catalog.ts";
import {
	CodecError,
	checkOptions,
	isRecord,
	naming,
	refuseInput,
	select,
	trafficOf,
	unlessAborted,
	writeSelection,
} from "./core.ts";
import { checkPlace, labelsIn } from "./labelled.ts";
import { Documents } from "./listing.ts";
import { type Context, Member } from "./member.ts";
import { WHOLE } from "./selectors.ts";
import { Snapshot } from "./snapshot.ts";
import { Staging } from "./staging.ts";

export interface Opened {
	context: Context;
	folder: string;
	/** The `variables` that it was opened with. */
	names: readonly string[] | undefined;
}

function grown(entry: Entry, dim: string, length: number): Entry {
	const shape = entry.shape.map((size, axis) => (entry.dims[axis] === dim ? length : size));
	return { ...entry, shape, array: { ...entry.array, shape } };
}

/** Resolves to the dataset's new catalog. */
export async function append(
	{ context, folder, names }: Opened,
	dim: string,
	given: unknown,
	options: WriteOptions,
): Promise<Catalog> {
	checkOptions(options, "pool");
	if (!isRecord(given))
		refuseInput(`append takes values by name, as in { ${dim}: labels, t2m: values }`);
	// The data of another dataset's coordinate is in that one's units.
	const labels = labelsIn(given[dim], dim);
	const values = labels ? { ...given, [dim]: labels } : given;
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
	const involved = new Set([...entries, ...catalog.entries.filter(isIndex)]);
	const snapshot = new Snapshot(context, { ...catalog, entries: [...involved] });
	for (const { name, dims } of entries) {
		const picks = dims.map((each) => (each === dim ? undefined : WHOLE));
		const member = snapshot.member(name);
		await naming(name, checkPlace(snapshot, member, values[name], picks, options.signal));
	}
	const stop = start + countOf(entries, dim, values);
	const longer = entries.map((entry) => grown(entry, dim, stop));

	const turns = entries.map((entry) => trafficOf(store).queue(entry.folder));
	try {
		await unlessAborted(Promise.all(turns.map(({ ready }) => ready)), options.signal);
		const [own, listings] = await Promise.all([
			ownDocuments(documents, catalog, longer),
			listingsOf(documents, catalog, folder),
		]);
		const unlisted = own.filter(
			({ entry, shape }) => catalog.listing && (shape[entry.dims.indexOf(dim)] as number) > start,
		);
		let isRepeat = unlisted.every(({ entry, shape }) => `${shape}` === `${entry.shape}`);
		if (coordinate) {
			const axisOf = (member: Member) => unlessAborted(loadAxis(member), options.signal);
			const old = snapshot.member(coordinate.name);
			const added = await naming(dim, (async () => labelsOf(old, values[dim]))());
			checkContinues(await axisOf(old), added);
			const begun = unlisted.find(({ entry }) => isIndex(entry));
			if (begun && isRepeat) {
				const { values: stored } = await axisOf(new Member(context, begun.entry));
				isRepeat = `${stored.slice(start)}` === `${added}`;
			}
		}
		if (!isRepeat) {
			const reason = `${unlisted[0]?.entry.name} is longer than the consolidated metadata says, so this would overwrite an append`;
			throw new CodecError(
				"invalid_config",
				`${reason}; repeat that one if it died, or else consolidate again`,
			);
		}

		const { onProgress: _, ...packing } = options;
		for (const entry of longer) {
			const member = new Member({ ...context, store: staging.store, isCurrent: true }, entry);
			const selection = entry.dims.map((each) => (each === dim ? { start, stop } : null));
			const selected = select(entry.shape, selection);
			const pack = async () =>
				writeSelection({ ...member.assign(values[entry.name]), selected }, packing);
			await naming(entry.name, pack());
		}
		const changed = reshaped(own, listings, longer);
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
