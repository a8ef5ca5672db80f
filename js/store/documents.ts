/** Corrects metadata documents: an array's own, its attributes, and a consolidated group's. */

import { CodecError, within } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import { isV2 } from "../layout/codec-list.ts";
import { ownElements } from "../layout/layout.ts";
import type { CfOptions, JsonObject } from "../layout/types.ts";
import { hasTag, type Parsed, toText } from "./json.ts";
import { isPlain, type Shown, standIn } from "./show.ts";
import { CORRECTED, type Source, sourceOf, withApplied, withoutApplied } from "./source.ts";

export const METADATA_KEY = /(^|\/)(zarr\.json|\.zarray|\.zattrs|\.zgroup|\.?zmetadata)$/;

/** Splits a key into its folder, with the final slash, and its file name. */
export function splitKey(key: string): [folder: string, file: string] {
	const end = key.lastIndexOf("/") + 1;
	return [key.slice(0, end), key.slice(end)];
}

export interface Corrector {
	/** Left out, a document that was corrected before keeps its options. */
	cf: CfOptions | false | undefined;
	/** Whether the documents have been through `JSON.parse` and back. */
	mayBeRounded: boolean;
	/** In a consolidated group with more arrays than this, each is worked out when it is opened. */
	mostAtOnce: number;
	show(source: Source, cf: CfOptions | undefined, folder: string): Shown;
}

export function optionsFor(source: Source, cf: Corrector["cf"]): CfOptions | undefined {
	return (cf ?? source.cf) || undefined;
}

/** Runs work on one array's metadata, and names the array in any failure. */
export function forArray<T>(folder: string, work: () => T): T {
	try {
		return work();
	} catch (cause) {
		const array = `array "${folder.replace(/(?<=.)\/$/, "")}"`;
		if (cause instanceof CodecError) throw within(array, cause);
		throw new CodecError("invalid_config", `${array} has malformed metadata`, { cause });
	}
}

/** An attribute cannot carry the mark, because applications would see it. */
const marked = (document: JsonObject) => ({ ...document, [CORRECTED]: { must_understand: false } });

interface Corrected {
	/** Each is the very object that was given, if it needs nothing. */
	array: JsonObject;
	attributes: unknown;
}

/** Whether zarrita would read the stored document as it reads the corrected one. */
function isUnchanged(stored: JsonObject, shown: JsonObject): boolean {
	const asRead = ({ fill_value, codecs, filters }: JsonObject) =>
		JSON.stringify(JSON.parse(toText([fill_value, codecs, filters])));
	return asRead(stored) === asRead(shown);
}

/** @param given In v2, the attributes of `.zattrs`. */
function correctArray(
	folder: string,
	array: JsonObject,
	given: unknown,
	how: Corrector,
): Corrected {
	return forArray(folder, () => {
		const source = sourceOf(array, given, how.mayBeRounded);
		const cf = optionsFor(source, how.cf);
		const { document, isApplied } = how.show(source, cf, folder);
		let attributes = isV2(array) ? given : array.attributes;
		if (isRecord(attributes)) attributes = withoutApplied(attributes, source);
		if (isRecord(attributes) && isApplied && cf) attributes = withApplied(attributes, cf);
		if (isUnchanged(array, document)) return { array, attributes };
		return {
			array: marked(isV2(array) ? document : { ...document, attributes }),
			attributes,
		};
	});
}

/** A stand-in keeps its attributes as they are stored. */
function deferArray(
	array: JsonObject,
	given: unknown,
	how: Corrector,
	error?: CodecError,
): Corrected {
	const source = sourceOf(array, given, how.mayBeRounded);
	const stored = isV2(array) ? given : array.attributes;
	const attributes = isRecord(stored) ? withoutApplied(stored, source) : stored;
	const cf = optionsFor(source, how.cf);
	// Attributes that zarrita's parser keeps whole are taken from the array, and need no copy here.
	const mayBeLost = hasTag(attributes) || cf?.validRange;
	const carried = mayBeLost ? source : { array: source.array };
	const document = standIn(carried, cf, error);
	if (!isV2(array)) document.attributes = attributes;
	return { array: document, attributes };
}

/** Edits the members in place, and says whether any needed it. A bad array spares its group. */
function correctMembers(root: string, members: JsonObject, how: Corrector): boolean {
	const paths = Object.keys(members).filter((path) => {
		const member = members[path];
		if (!isRecord(member) || path.endsWith(".zattrs")) return false;
		return path.endsWith(".zarray") || member.node_type === "array";
	});
	let hasChanged = false;
	for (const path of paths) {
		const member = members[path] as JsonObject;
		const parent = path.endsWith(".zarray") ? splitKey(path)[0] : `${path}/`;
		const attributesPath = `${parent}.zattrs`;
		const given = members[attributesPath];
		const isDeferred = paths.length > how.mostAtOnce && ownElements(member);
		if (isDeferred && isPlain(member, given ?? member.attributes, how.cf || undefined)) continue;
		let corrected: Corrected;
		try {
			corrected = isDeferred
				? deferArray(member, given, how)
				: correctArray(root + parent.replace(/^\//, ""), member, given, how);
		} catch (error) {
			if (!(error instanceof CodecError)) throw error;
			corrected = deferArray(member, given, how, error);
		}
		hasChanged ||= corrected.array !== member;
		members[path] = corrected.array;
		if (given && given !== corrected.attributes) members[attributesPath] = corrected.attributes;
	}
	return hasChanged;
}

/** The members of a consolidated document, if it is one. */
function membersOf(key: string, value: JsonObject): JsonObject | undefined {
	const holder = key.endsWith("zmetadata")
		? value
		: key.endsWith("zarr.json") && value.consolidated_metadata;
	return isRecord(holder) && isRecord(holder.metadata) ? holder.metadata : undefined;
}

/**
 * Corrects any document. Undefined if it needs nothing.
 *
 * @param sibling The other of `.zarray` and `.zattrs`, if it is needed and is there.
 */
export function correctDocument(
	key: string,
	{ value, hadBareWords }: Parsed,
	sibling: JsonObject | undefined,
	how: Corrector,
): Uint8Array | undefined {
	const [folder, file] = splitKey(key);
	const members = membersOf(key, value);
	if (file === "zarr.json" && "data_type" in value && value.node_type !== "array") {
		// zarrita would take it for a group, and say that there is no array.
		throw new CodecError(
			"invalid_config",
			`${key} has a data_type, so its node_type must be "array"`,
		);
	}
	try {
		let document: unknown = value;
		if (file === ".zattrs") {
			if (sibling) document = correctArray(folder, sibling, value, how).attributes;
		} else if (file === ".zarray" || (file === "zarr.json" && value.node_type === "array")) {
			document = correctArray(folder, value, sibling, how).array;
		} else if (members && correctMembers(folder, members, how)) {
			document = marked(value);
		}
		if (document === value && !hadBareWords) return undefined;
		if (document === value && file !== ".zattrs") document = marked(value);
		return new TextEncoder().encode(toText(document));
	} catch (cause) {
		if (cause instanceof CodecError) throw cause;
		throw new CodecError("invalid_config", `${key} is nested too deeply`, { cause });
	}
}
