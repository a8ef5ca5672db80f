/** Keeps corrected metadata out of the store, where it would change what an array means. */

import { CodecError } from "../errors.ts";
import { CF_FILTER, LEGACY_FILTER, PRIVATE } from "../names.ts";
import { APPLIED } from "./cf.ts";
import { type JsonObject, parseDocument } from "./json.ts";

const CORRECTED = `${PRIVATE}corrected`;

/** An edited copy keeps the mark. Attributes cannot carry one, because applications would see it. */
export function markCorrected(document: JsonObject): void {
	document[CORRECTED] = { must_understand: false };
}

export function isCorrected(document: JsonObject): boolean {
	return CORRECTED in document;
}

export async function refuseCorrected(
	key: string,
	bytes: Uint8Array,
	readStored: () => Promise<Uint8Array | undefined>,
): Promise<void> {
	const text = new TextDecoder().decode(bytes);
	const isAttributes = key.endsWith(".zattrs");
	const marks = isAttributes ? [`"${APPLIED}`] : [CORRECTED, CF_FILTER, LEGACY_FILTER];
	let isCopy = marks.some((mark) => text.includes(`${mark}"`));
	if (!isCopy && isAttributes && /"(NaN|-?Infinity)"/.test(text)) {
		const stored = await readStored();
		isCopy = stored !== undefined && parseDocument(key, stored, false).hadBareWords;
	}
	if (isCopy) {
		throw new CodecError(
			"invalid_config",
			`${key} was read through withScaleOffset, and storing it would change what the array ` +
				"means; read and write metadata through the inner store",
		);
	}
}
