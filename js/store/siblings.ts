/** Correcting either of a v2 array's `.zarray` and `.zattrs` can take the other. */

import type { Bytes } from "../io/objects.ts";
import { appliedNames } from "../layout/cf.ts";
import { ownElements } from "../layout/layout.ts";
import type { JsonObject } from "../layout/types.ts";
import { type Corrector, correctDocument, splitKey } from "./documents.ts";
import { isWebPage, parseDocument } from "./json.ts";
import { APPLIED, carriesAttributes } from "./source.ts";

function siblingKey(key: string, document: JsonObject, { cf }: Corrector): string | undefined {
	const [folder, file] = splitKey(key);
	if (file === ".zarray" && cf && ownElements(document) && !carriesAttributes(document)) {
		return `${folder}.zattrs`;
	}
	const mayChange =
		APPLIED in document ? cf !== undefined : cf && appliedNames(document, cf).length > 0;
	return file === ".zattrs" && mayChange ? `${folder}.zarray` : undefined;
}

/**
 * Resolves to the corrected document, or to `bytes` itself if it needs nothing. A web page is left
 * to zarrita, which then tries the other format.
 */
export async function correctWithSibling(
	key: string,
	bytes: Uint8Array,
	fetchSibling: (key: string) => Promise<Bytes>,
	how: Corrector,
): Promise<Uint8Array> {
	if (isWebPage(bytes)) return bytes;
	const parsed = parseDocument(key, bytes, how.mayBeRounded);
	const wanted = siblingKey(key, parsed.value, how);
	const found = wanted && (await fetchSibling(wanted));
	// A page in place of attributes may hide a scale. In place of `.zarray`, it means a group.
	const isAbsent = !found || (wanted.endsWith(".zarray") && isWebPage(found));
	const sibling = isAbsent ? undefined : parseDocument(wanted, found, how.mayBeRounded).value;
	return correctDocument(key, parsed, sibling, how) ?? bytes;
}
