/** What a shader needs to unpack an array's codes. */

import type { DataType, Scalar } from "../base/types.ts";
import type { Layout } from "../layout/types.ts";
import { CAST_VALUE, CF, LEGACY, SCALE_OFFSET } from "../names.ts";
import { accessTo } from "./access.ts";
import { chainOf } from "./chains.ts";
import type { ZarrArray } from "./objects.ts";

export interface StoredPacking {
	convention: "codecs" | "legacy" | "cf";
	/** The type of the codes that `read` gives for `dataType: "stored"`. */
	storedType: DataType;
	dataType: DataType;
	/** A value is about `code * scale + offset`. */
	scale: number;
	offset: number;
	/** The codes that read as NaN, `validRange` aside. */
	missing: Scalar[];
}

const CONVENTIONS = new Map<string, StoredPacking["convention"]>([
	[CF, "cf"],
	[LEGACY, "legacy"],
	[SCALE_OFFSET, "codecs"],
	[CAST_VALUE, "codecs"],
]);

/** The outermost packing, if there is any. */
export function conventionOf({ elementCodecs }: Layout): StoredPacking["convention"] | undefined {
	return elementCodecs.map(({ name }) => CONVENTIONS.get(name)).find(Boolean);
}

/** How an array is packed, or undefined if it is not. It reads no chunk. */
export async function packingOf(array: ZarrArray): Promise<StoredPacking | undefined> {
	const { layout } = await accessTo(array);
	const convention = layout && conventionOf(layout);
	if (!convention) return undefined;
	const chain = chainOf(layout);
	const storedType = chain.summary.codes.name;
	return { convention, storedType, dataType: layout.dataType, ...chain.packing() };
}
