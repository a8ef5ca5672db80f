/** Making zarrita's arrays without importing zarrita. */

import { scalarOf } from "../base/data-types.ts";
import type { ZarrArray } from "../io/objects.ts";
import type { CfOptions } from "../layout/types.ts";
import { metadataOf, type Shown } from "./show.ts";
import { type Source, withApplied, withoutApplied } from "./source.ts";

type ArrayClass = new (store: object, path: string, metadata: object) => ZarrArray;

/** A new array in the place of one that zarrita opened, which may be a stand-in. */
export function rebuild(array: ZarrArray, source: Source, shown: Shown, cf: CfOptions | undefined) {
	const { layout, isApplied } = shown;
	const stored = withoutApplied(array.attrs ?? {}, source);
	const metadata = metadataOf(shown);
	const hasFill = layout && typeof metadata.fill_value === "string";
	return new (Object.getPrototypeOf(array).constructor as ArrayClass)(array.store, array.path, {
		...metadata,
		...(hasFill && { fill_value: scalarOf(layout.dataType, layout.fill.value) }),
		dimension_names: Reflect.get(array, "dimensionNames"),
		attributes: isApplied && cf ? withApplied(stored, cf) : stored,
	});
}
