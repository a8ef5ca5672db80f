/** Moves an array's CF attributes into the configuration of a codec that applies them. */

import { call } from "../core/engine.ts";
import { snapshot } from "../core/snapshot.ts";
import { unpackedByCf } from "../generated/core.js";
import type { DataType } from "../types.ts";
import { type JsonObject, quoteScalars } from "./json.ts";

export interface CfOptions {
	/** The type of unpacked arrays. Narrowing it makes them read-only. */
	dataType?: "float32" | "float64" | undefined;
	/** Also masks values outside `valid_range`, `valid_min` and `valid_max`. Makes arrays read-only. */
	validRange?: boolean | undefined;
}

const PACKING = ["scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"];
const VALID_RANGE = ["valid_range", "valid_min", "valid_max"];

/** Where applied attributes go, so that an application's own loop does not scale twice. */
export const APPLIED = "_packing";

export function cfAttributeNames(attributes: JsonObject, options: CfOptions): string[] {
	const names = options.validRange ? [...PACKING, ...VALID_RANGE] : PACKING;
	return names.filter((name) => Object.hasOwn(attributes, name));
}

/** In v3, xarray writes a float `_FillValue` as base64 of a little-endian float64. */
function fromBase64(value: unknown): unknown {
	if (Array.isArray(value)) return value.map(fromBase64);
	if (typeof value !== "string" || !/^[A-Za-z0-9+/]{11}=$/.test(value)) return value;
	const bytes = Uint8Array.from(atob(value), (character) => character.charCodeAt(0));
	return new DataView(bytes.buffer).getFloat64(0, true);
}

/** What the codec must know of the array. */
interface Facts {
	storedType: string;
	fillValue: unknown;
	/** Overrides the attribute. */
	_FillValue?: unknown;
	copiesChunks?: boolean;
	isRoundedLater: boolean;
}

interface Unpacking {
	configuration: JsonObject;
	dataType: DataType;
	fillValue: unknown;
}

/** Edits `attributes`, unless there is nothing to apply. */
export function takeCfAttributes(
	attributes: JsonObject,
	facts: Facts,
	{ dataType, validRange }: CfOptions,
): Unpacking | undefined {
	const names = cfAttributeNames(attributes, { validRange });
	if (names.length === 0 && facts._FillValue === undefined) return undefined;
	const pick = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, attributes[key]]));
	const configuration = quoteScalars({
		...pick(names),
		_FillValue: fromBase64(attributes._FillValue),
		...facts,
		dataType,
		validRange,
	}) as JsonObject;
	const unpacked = call(() => unpackedByCf(snapshot(configuration)));
	if (!unpacked) return undefined;

	if (names.length > 0) {
		attributes[APPLIED] = pick(APPLIED in attributes ? [...names, APPLIED] : names);
		for (const name of names) delete attributes[name];
	}
	return { configuration, dataType: unpacked[0], fillValue: quoteScalars(unpacked[1]) };
}
