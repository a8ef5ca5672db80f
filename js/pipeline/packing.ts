/** An array's packing: as a shader needs it, and as another array can be given it. */

import type { DataType, Scalar } from "../base/types.ts";
import { settingsOf } from "../codecs/codec.ts";
import { CAST_VALUE, CF, LEGACY, SCALE_OFFSET } from "../codecs/names.ts";
import { VALID_RANGE } from "../metadata/cf.ts";
import type { Layout } from "../metadata/types.ts";
import type { Pipeline } from "./pipeline.ts";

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

/** A packing's hidden member. Its scale is rounded, so an exact copy takes the codecs themselves. */
export const LAYOUT = Symbol("layout");

export function packingIn(pipeline: Pipeline): StoredPacking | undefined {
	const convention = conventionOf(pipeline.layout);
	if (!convention) return undefined;
	const chain = pipeline.chain();
	const { codes, decoded } = chain.summary;
	const packing = {
		convention,
		storedType: codes.name,
		dataType: decoded.name,
		...chain.packing(),
	};
	return Object.defineProperty(packing, LAYOUT, { value: pipeline.layout });
}

/** What each code means, however the metadata spells it. */
function meaningOf(pipeline: Pipeline): string {
	const { elementCodecs, storedType } = pipeline.layout;
	const [first, ...others] = elementCodecs;
	if (!first) return storedType;
	const chain = pipeline.chain();
	const { scale, offset, missing } = chain.packing();
	const cf = first.name === CF && settingsOf(first);
	const codecs = cf
		? [VALID_RANGE.map((name) => cf[name]), others]
		: [chain.summary.decoded, chain.toJSON()];
	return JSON.stringify([chain.summary.codes, scale, offset, `${missing}`, codecs]);
}

export function packsAlike(a: Pipeline, b: Pipeline): boolean {
	return meaningOf(a) === meaningOf(b);
}
