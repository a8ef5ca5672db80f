/** The dataset's only way to the rest of the package, which it must not bundle again. */

import { copy } from "../index.ts";
import type { Lent } from "../lent.ts";

export { CodecError, createCache, planPacking } from "../index.ts";

/** @internal */
export const {
	appliedNames,
	Call,
	cfLayerOf,
	checkOptions,
	checkReadOptions,
	conventionOf,
	documentsOf,
	elementCount,
	HANDLE,
	isChunk,
	isList,
	isNumeric,
	isNumericArray,
	isRecord,
	isShape,
	isWebPage,
	itemsOf,
	LAYOUT,
	layoutOf,
	literalOf,
	mapValues,
	naming,
	packingIn,
	parseDocument,
	Pipeline,
	readOptions,
	readSelection,
	REGISTERED_CODECS,
	select,
	sizeOf,
	spell,
	StoredArray,
	tagged,
	toText,
	TRAFFIC,
	trafficOf,
	typeOfArray,
	unlessAborted,
	UNWRAPPED,
	within,
	writeInTurn,
	writeSelection,
} = Reflect.get(copy, "lent") as Lent;

/** Declared apart, since only then does TypeScript see that a call never returns. */
export const refuseInput: (message: string) => never = (Reflect.get(copy, "lent") as Lent)
	.refuseInput;

/** Refuses an object that has a member which is not known. */
export function checkMembers(given: unknown, what: string, known: string[]): void {
	const stray = isRecord(given)
		? Object.keys(given).find((key) => !known.includes(key))
		: typeof given;
	if (stray !== undefined) refuseInput(`${what} takes { ${known.join(", ")} }; found ${stray}`);
}
