/** What an array's metadata says in the store, whether or not a wrapper has corrected it since. */

import { isRecord } from "../base/snapshot.ts";
import type { JsonObject } from "../base/types.ts";
import { NUMCODECS, SHARDING } from "../codecs/names.ts";
import type { Store } from "../io/store.ts";
import { appliedNames, documentsOf } from "../metadata/cf.ts";
import { isV2 } from "../metadata/codec-list.ts";
import { isWebPage, parseDocument } from "../metadata/json.ts";
import type { CfOptions, Documents } from "../metadata/types.ts";
import { folderOf, hasV3Keys, isConsolidated, type ZarrArray } from "./internals.ts";
import { PRIVATE_CODEC } from "./private-codec.ts";

/** A corrected document carries its source in the configuration of the private codec. */
export interface Source extends Documents {
	/** The options that it was corrected with. */
	cf?: CfOptions | undefined;
	/** Whether attributes were moved under `_packing`. */
	isApplied?: boolean | undefined;
	/** Whether it came through a `wrapFetch` that answers for a missing chunk with no bytes. */
	isEmptyMissing?: boolean | undefined;
}

/** Where applied attributes go, so that an application's own loop does not scale twice. */
export const APPLIED = "_packing";

export function withApplied(attributes: JsonObject, cf: CfOptions): JsonObject {
	const names = appliedNames(attributes, cf);
	if (names.length === 0) return attributes;
	const moved = APPLIED in attributes ? [...names, APPLIED] : names;
	const others = { ...attributes };
	const applied: JsonObject = {};
	for (const name of moved) {
		applied[name] = attributes[name];
		delete others[name];
	}
	return Object.assign(others, { [APPLIED]: applied });
}

/** The attributes as they are stored. */
export function withoutApplied(attributes: JsonObject, source: Source): JsonObject {
	if (!source.isApplied) return attributes;
	const { [APPLIED]: applied, ...others } = attributes;
	return isRecord(applied) ? { ...others, ...applied } : attributes;
}

function carriedSource(array: JsonObject): Source | undefined {
	const list = isV2(array) ? array.filters : array.codecs;
	for (const entry of Array.isArray(list) ? list : []) {
		if (entry?.id === PRIVATE_CODEC) return entry.source;
		if (entry?.name === NUMCODECS + PRIVATE_CODEC) return entry.configuration?.source;
		if (entry?.name === SHARDING)
			return carriedSource({ ...entry.configuration, node_type: "array" });
	}
	return undefined;
}

/** Whether a document was corrected with `cf`, and so needs no `.zattrs` beside it. */
export function carriesAttributes(array: JsonObject): boolean {
	const carried = carriedSource(array);
	return Boolean(carried?.cf && carried.attributes);
}

/** Marks a corrected document. An edited copy keeps the mark, by which it is kept out of stores. */
export const CORRECTED = "zarr-scale-offset.corrected";

/**
 * @param attributes In v2, those of `.zattrs`.
 * @param mayBeRounded Whether the documents have been through `JSON.parse` and back.
 */
export function sourceOf(array: JsonObject, attributes: unknown, mayBeRounded: boolean): Source {
	const carried = carriedSource(array);
	if (carried?.cf && isRecord(carried.array) && isRecord(carried.attributes)) return carried;
	const { attributes: own, [CORRECTED]: mark, ...rest } = array;
	// zarrita is shown a NaN without its bits, and the mark keeps them.
	if (rest.fill_value === "NaN") rest.fill_value = Object(mark).nanBits ?? "NaN";
	const given = isV2(array) ? attributes : own;
	const stored = isRecord(carried?.array) ? carried.array : rest;
	const documents = documentsOf(stored, isRecord(given) ? given : {}, mayBeRounded);
	return Object.assign(documents, { isEmptyMissing: carried?.isEmptyMissing });
}

/** Whether zarrita could have made an array from this document, to judge by its keys. */
export function fitsFormat(document: JsonObject, array: ZarrArray): boolean {
	const encoding = Object(document.chunk_key_encoding).name ?? document.chunk_key_encoding;
	return hasV3Keys(array) !== (isV2(document) || encoding === "v2");
}

/** Reads the source of an open array from its store. Undefined if it is not there. */
export async function lookUp(array: ZarrArray): Promise<Source | undefined> {
	const store = array.store as Store;
	const mayBeRounded = isConsolidated(store);
	const failures: unknown[] = [];
	for (const file of hasV3Keys(array) ? ["zarr.json"] : [".zarray", "zarr.json"]) {
		const key = folderOf(array) + file;
		// Some hosts refuse a missing key, so a failure counts only if the other format is absent.
		const bytes = await (async () => store.get(key))().catch((error) => void failures.push(error));
		if (!bytes || isWebPage(bytes)) continue;
		const { value } = parseDocument(key, bytes, mayBeRounded);
		const isArray = file === ".zarray" || value.node_type === "array";
		if (!isArray || !fitsFormat(value, array)) continue;
		// A stand-in needs its attributes, which an array opened with `attrs: false` does not have.
		const isLacking =
			file === ".zarray" &&
			carriedSource(value) &&
			!carriesAttributes(value) &&
			Object.keys(array.attrs).length === 0;
		const attributesKey = `${folderOf(array)}.zattrs`;
		const found = isLacking && (await store.get(attributesKey));
		return sourceOf(
			value,
			found ? parseDocument(attributesKey, found, mayBeRounded).value : array.attrs,
			mayBeRounded,
		);
	}
	if (failures.length > 0) throw failures[0];
	return undefined;
}
