/** What a shader needs to unpack an array's codes. */

import type { DataType, Scalar } from "../base/types.ts";
import { CAST_VALUE, CF, LEGACY, SCALE_OFFSET } from "../codecs/names.ts";
import type { Layout } from "../metadata/types.ts";
import { accessTo } from "./access.ts";
import type { ZarrArray } from "./internals.ts";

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
	const pipeline = (await accessTo(array)).stored?.pipeline;
	const convention = pipeline && conventionOf(pipeline.layout);
	if (!convention) return undefined;
	const chain = pipeline.chain();
	const { codes, decoded } = chain.summary;
	return { convention, storedType: codes.name, dataType: decoded.name, ...chain.packing() };
}
