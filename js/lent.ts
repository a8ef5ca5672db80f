/**
 * What the dataset's entry uses of this one. The two must share one core, one kind of error and one
 * account of each store. `index.js` works alone and exports only what is public, so this goes with
 * `copy`, which needs nearly all of it anyway: a bundle that has neither drops both.
 */

import { unlessAborted } from "./base/abort.ts";
import {
	elementCount,
	isChunk,
	isList,
	isNumericArray,
	isShape,
	typeOfArray,
} from "./base/arrays.ts";
import { isNumeric, sizeOf, spell } from "./base/data-types.ts";
import { naming, refuseInput, within } from "./base/errors.ts";
import { isRecord, mapValues } from "./base/snapshot.ts";
import { REGISTERED_CODECS } from "./codecs/registries.ts";
import { Call, checkOptions } from "./io/call.ts";
import { HANDLE } from "./io/handle.ts";
import { checkReadOptions, readSelection } from "./io/read.ts";
import { StoredArray, UNWRAPPED } from "./io/store.ts";
import { TRAFFIC, trafficOf } from "./io/traffic.ts";
import { writeInTurn, writeSelection } from "./io/write.ts";
import { appliedNames, cfLayerOf, documentsOf } from "./metadata/cf.ts";
import { isWebPage, literalOf, parseDocument, tagged, toText } from "./metadata/json.ts";
import { layoutOf } from "./metadata/layout.ts";
import { itemsOf } from "./pipeline/items.ts";
import { conventionOf, LAYOUT, packingIn } from "./pipeline/packing.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import { select } from "./pipeline/selection.ts";
import { readOptions } from "./zarrita/options.ts";
import { copy as copyAlone } from "./zarrita/read-write.ts";

const lent = {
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
	refuseInput,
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
};

/** @internal */
export type Lent = typeof lent;

/** Copies between arrays of one shape, whatever their chunks and packing, in bounded memory. */
export const copy: typeof copyAlone = /* @__PURE__ */ Object.assign(copyAlone, { lent });
