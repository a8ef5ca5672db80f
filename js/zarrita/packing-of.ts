/** What a shader needs to unpack an array's codes. */

import { type ArrayVariable, handleOf } from "../io/handle.ts";
import { packingIn, type StoredPacking } from "../pipeline/packing.ts";
import { accessTo } from "./access.ts";
import type { ZarrArray } from "./internals.ts";

/** How an array is packed, or undefined if it is not. It reads no chunk. */
export async function packingOf(
	array: ZarrArray | ArrayVariable,
): Promise<StoredPacking | undefined> {
	const stored = handleOf(array)?.open().from ?? (await accessTo(array as ZarrArray)).stored;
	return stored && packingIn(stored.pipeline);
}
