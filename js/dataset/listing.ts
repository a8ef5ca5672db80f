/** Finds a group's documents, and those of its arrays, in as few requests as the store allows. */

import type { Signal } from "../base/abort.ts";
import type { JsonObject } from "../base/types.ts";
import type { Store } from "../io/store.ts";
import {
	isRecord,
	isWebPage,
	parseDocument,
	refuseInput,
	UNWRAPPED,
	unlessAborted,
} from "./core.ts";

/** The key under which changes to a store's metadata queue. No object has it. */
export const METADATA_TURN = "metadata";

export interface Place {
	store: Store;
	/** With a final slash. */
	folder: string;
}

/** An array or a group. Its numbers are tagged, as `parseDocument` leaves them. */
export interface Node {
	/** Undefined for a group. */
	array: JsonObject | undefined;
	attributes: JsonObject;
}

/** What is stored in one folder. */
export interface Listing extends Node {
	folder: string;
	isV2: boolean;
	/** By folder, all that lies below it, if its metadata is consolidated. */
	below: Map<string, Node> | undefined;
	/** The document that says so. */
	bytes: Uint8Array;
}

export function placeOf(given: unknown): Place {
	const { store = given, path = "/" } = "get" in Object(given) ? {} : Object(given);
	if (typeof store?.get !== "function" || typeof path !== "string") {
		refuseInput(
			"expected a store, such as new FetchStore(url), or a location in one; await it if it is a promise",
		);
	}
	return { store, folder: `/${path}/`.replace(/\/+/g, "/") };
}

/** A folder and those above it, the root first. */
export function lineageOf(folder: string): string[] {
	return Array.from(folder.matchAll(/\//g), ({ index }) => folder.slice(0, index + 1));
}

const recordIn = (value: unknown) => (isRecord(value) ? value : {});

export function nodeOfV3({ attributes, consolidated_metadata: _, ...document }: JsonObject): Node {
	return {
		array: document.node_type === "array" ? document : undefined,
		attributes: recordIn(attributes),
	};
}

function listV3(document: JsonObject, folder: string) {
	const { metadata } = recordIn(document.consolidated_metadata);
	if (!isRecord(metadata)) return undefined;
	const below = new Map<string, Node>();
	for (const [path, each] of Object.entries(metadata))
		below.set(`${folder + path}/`, nodeOfV3(recordIn(each)));
	return below;
}

function listV2(metadata: JsonObject, folder: string) {
	const below = new Map<string, Node>();
	for (const [key, document] of Object.entries(metadata)) {
		const [, path, kind] = /^(.*\/|)\.z(array|group)$/s.exec(key) ?? [];
		if (!kind) continue;
		const array = kind === "array" ? recordIn(document) : undefined;
		below.set(folder + path, { array, attributes: recordIn(metadata[`${path}.zattrs`]) });
	}
	return below;
}

export class Documents {
	/** Never the wrapper, which shows corrected documents. */
	readonly store: Store;
	/** zarrita's consolidated store has parsed its documents, and lists them itself. */
	readonly contents: (() => { path: string; kind: string }[]) | undefined;

	constructor(
		store: Store,
		readonly signal: Signal | undefined,
	) {
		this.store = Reflect.get(store, UNWRAPPED) ?? store;
		const { contents } = Object(store);
		this.contents = typeof contents === "function" ? contents.bind(store) : undefined;
	}

	async bytesAt(key: string): Promise<Uint8Array | undefined> {
		this.signal?.throwIfAborted();
		const bytes = await unlessAborted(this.store.get(key, { signal: this.signal }), this.signal);
		return bytes && !isWebPage(bytes) ? bytes : undefined;
	}

	async #parsedAt(key: string) {
		const bytes = await this.bytesAt(key);
		return bytes && { bytes, value: parseDocument(key, bytes, Boolean(this.contents), true).value };
	}

	async #v3(folder: string): Promise<Listing | undefined> {
		const found = await this.#parsedAt(`${folder}zarr.json`);
		return (
			found && {
				...nodeOfV3(found.value),
				folder,
				isV2: false,
				below: listV3(found.value, folder),
				bytes: found.bytes,
			}
		);
	}

	async #consolidatedV2(folder: string): Promise<Listing | undefined> {
		const found = await this.#parsedAt(`${folder}.zmetadata`);
		if (!found) return undefined;
		const below = listV2(recordIn(found.value.metadata), folder);
		const own = below.get(folder) ?? { array: undefined, attributes: {} };
		return { ...own, folder, isV2: true, below, bytes: found.bytes };
	}

	async #v2(folder: string, file: ".zarray" | ".zgroup"): Promise<Listing | undefined> {
		const found = await this.#parsedAt(folder + file);
		if (!found) return undefined;
		const attributes = (await this.#parsedAt(`${folder}.zattrs`))?.value ?? {};
		const array = file === ".zarray" ? found.value : undefined;
		return { array, attributes, folder, isV2: true, below: undefined, bytes: found.bytes };
	}

	/** Some hosts refuse a missing key, so a store's failure counts only if nothing is found. */
	async #first(...attempts: (() => Promise<Listing | undefined>)[]): Promise<Listing | undefined> {
		const failures: unknown[] = [];
		for (const attempt of attempts) {
			const found = await attempt().catch((error) => {
				if (error?.name === "CodecError" || this.signal?.aborted) throw error;
				failures.push(error);
			});
			if (found) return found;
		}
		if (failures.length > 0) throw failures[0];
		return undefined;
	}

	/** @param isListingOnly Whether a v2 folder that is not consolidated may be taken for empty. */
	folderAt(folder: string, isListingOnly = false): Promise<Listing | undefined> {
		const others = isListingOnly ? [] : ([".zgroup", ".zarray"] as const);
		return this.#first(
			() => this.#v3(folder),
			() => this.#consolidatedV2(folder),
			...others.map((file) => () => this.#v2(folder, file)),
		);
	}

	async arrayAt(folder: string, isV2: boolean): Promise<Node | undefined> {
		const found = await (isV2 ? this.#v2(folder, ".zarray") : this.#v3(folder));
		return found?.array && found;
	}
}
