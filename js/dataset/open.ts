/** `openDataset`, and the object that it gives. */

import type { Signal } from "../base/abort.ts";
import type { ReadOptions } from "../io/read-types.ts";
import type { WriteOptions } from "../io/write.ts";
import { append, type Opened } from "./append.ts";
import { catalogOf } from "./catalog.ts";
import {
	checkMembers,
	checkOptions,
	checkReadOptions,
	createCache,
	readOptions,
	readSelection,
	refuseInput,
	select,
	trafficOf,
} from "./core.ts";
import { checkPlace } from "./labelled.ts";
import { Documents, METADATA_TURN, type Place, placeOf } from "./listing.ts";
import type { Context } from "./member.ts";
import { axesOf, indicesIn, labelsPicked, picksOf } from "./selectors.ts";
import { Snapshot } from "./snapshot.ts";
import type { Dataset, DatasetOptions, StoreOrLocation } from "./types.ts";

async function readLabelled(
	snapshot: Snapshot,
	name: string,
	selectors: unknown,
	given: ReadOptions,
	pairs: boolean,
) {
	const options = checkReadOptions(given);
	const { signal } = options;
	signal?.throwIfAborted();
	const member = snapshot.member(name);
	const readable = member.open();
	// Coordinates that only label the result are fetched beside the data.
	const finding = axesOf(snapshot, member, signal);
	finding.catch(() => {});
	const picks = await picksOf(snapshot, member, selectors, signal);
	const paired = pairs ? [...picks.keys()].filter((at) => picks[at]?.isList) : undefined;
	const selection = picks.map((pick) => pick.selection);
	const selected = select(readable.shape, selection, paired ?? "outer");
	const result = await readSelection(readable, selected, options);
	const kept = member.entry.dims.filter(
		(_, at) => typeof picks[at]?.selection !== "number" && !paired?.includes(at),
	);
	return {
		...result,
		dims: paired ? ["point", ...kept] : kept,
		coords: labelsPicked(await finding, picks),
	};
}

function writeLabelled(
	snapshot: Snapshot,
	name: string,
	selectors: unknown,
	values: unknown,
	options: WriteOptions,
) {
	const member = snapshot.member(name);
	const { dims, shape } = member.entry;
	async function locate() {
		const picks = await picksOf(snapshot, member, selectors, options.signal);
		for (const [at, { selection }] of picks.entries()) {
			if (!Array.isArray(selection) && !ArrayBuffer.isView(selection)) continue;
			const indices = indicesIn(selection, shape[at] as number);
			const [first = 0, second = first + 1] = indices;
			if (
				first !== second &&
				indices.every((index, place) => index === first + place * (second - first))
			)
				continue;
			refuseInput(
				`write takes evenly spaced cells, and those of ${dims[at]} are not; write them in parts`,
			);
		}
		await checkPlace(snapshot, member, values, picks, options.signal);
		return select(
			shape,
			picks.map(({ selection }) => selection),
			"outer",
		);
	}
	return member.writeAt(locate, values, options);
}

/** Checks the options, and returns a function that opens the dataset. */
export function datasetOpener(
	{ store, folder }: Place,
	options: DatasetOptions,
): () => Promise<Dataset> {
	const { variables: names, cf = true, cache = createCache(), pool, signal } = options;
	checkOptions({ signal });
	if (
		names !== undefined &&
		!(Array.isArray(names) && names.every((name) => typeof name === "string"))
	) {
		refuseInput("variables must be a list of names");
	}
	const own = readOptions({ cf, cache, pool });
	const context: Context = {
		...own,
		store,
		cf: own.cf || undefined,
		mayBeRounded: "contents" in store,
	};
	const opened = { context, folder, names };
	return async () => datasetOf(opened, await load(opened, signal));
}

/** Opens a group as xarray sees it. It reads metadata only. */
export async function openDataset(
	storeOrLocation: StoreOrLocation,
	options: DatasetOptions = {},
): Promise<Dataset> {
	checkMembers(options, "openDataset", ["variables", "cf", "cache", "pool", "signal"]);
	return datasetOpener(placeOf(storeOrLocation), options)();
}

async function load(
	{ context, folder, names }: Opened,
	signal: Signal | undefined,
): Promise<Snapshot> {
	return new Snapshot(
		context,
		await catalogOf(new Documents(context.store, signal), folder, names),
	);
}

function datasetOf(opened: Opened, first: Snapshot): Dataset {
	const { context, folder } = opened;
	const { store } = context;
	let snapshot = first;
	function adopt(next: Snapshot): void {
		const inherited = next.catalog.entries
			.map((entry) => entry.folder)
			.filter((each) => !each.startsWith(folder));
		trafficOf(store).outdateUnder([folder, ...inherited]);
		snapshot = next;
	}
	/** They take turns across the store, since groups share its consolidated metadata. */
	async function inTurn(work: () => Promise<Snapshot>): Promise<void> {
		const turn = trafficOf(store).queue(METADATA_TURN);
		try {
			await turn.ready;
			adopt(await work());
		} finally {
			turn.leave();
		}
	}

	return {
		get dims() {
			return snapshot.dims;
		},
		get attrs() {
			return snapshot.attrs;
		},
		get groups() {
			return [...snapshot.catalog.groups];
		},
		get variables() {
			return snapshot.variables;
		},
		async coordinate(name) {
			const axis = await snapshot.axis(snapshot.member(name));
			return axis.labelsAt(indicesIn(null, axis.length));
		},
		read: async (name, selectors, given) =>
			(await readLabelled(snapshot, name, selectors, given ?? {}, false)) as never,
		readPoints: async (name, selectors, given) =>
			(await readLabelled(snapshot, name, selectors, given ?? {}, true)) as never,
		write: async (name, selectors, values, given = {}) =>
			writeLabelled(snapshot, name, selectors, values, given),
		append: (dim, values, given = {}) =>
			inTurn(async () => {
				const catalog = await append(opened, dim, values, given);
				const entries = catalog.entries.filter(
					({ name }) => !opened.names || snapshot.members.has(name),
				);
				return new Snapshot(context, { ...catalog, entries });
			}),
		refresh: (given = {}) =>
			inTurn(async () => {
				checkMembers(given, "refresh", ["signal"]);
				checkOptions(given);
				return load(opened, given.signal);
			}),
	};
}
