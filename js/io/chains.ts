/** The chains of a layout, and single values as elements. */

import { type ArrayConstructor, bytesOf, nativeConstructor } from "../base/arrays.ts";
import { scalarOf, sizeOf } from "../base/data-types.ts";
import type { DataType, NumericArray, Scalar } from "../base/types.ts";
import type { Blank, Layout } from "../layout/types.ts";
import { CONVERT } from "../names.ts";
import { Chain, type CodecSpec } from "../wasm/chain.ts";

const convertFrom = (dataType: DataType): CodecSpec => ({
	name: CONVERT,
	configuration: { data_type: dataType },
});

const conversions = new Map<string, Chain>();

/** The chain between the caller's type and another, with no packing. */
export function conversion(callerType: DataType, dataType: DataType): Chain {
	const key = `${callerType} ${dataType}`;
	const chain = conversions.get(key) ?? new Chain(callerType, [convertFrom(dataType)]);
	conversions.set(key, chain);
	return chain;
}

const chains = new WeakMap<Layout, Map<DataType, Chain>>();

/** The chain between values of the caller's type and the layout's codes. */
export function chainOf(layout: Layout, callerType: DataType = layout.dataType): Chain {
	const { dataType, elementCodecs, fill, hasFill } = layout;
	const known = chains.get(layout) ?? new Map<DataType, Chain>();
	if (known.size === 0) {
		// Always first, because an array whose fill value cannot be encoded is not valid.
		known.set(dataType, new Chain(dataType, elementCodecs, hasFill ? fill.value : undefined));
		chains.set(layout, known);
	}
	const chain =
		known.get(callerType) ?? new Chain(callerType, [convertFrom(dataType), ...elementCodecs]);
	known.set(callerType, chain);
	return chain;
}

/** The class that holds a type. A float narrower than 32 bits travels as its bits. */
export function carrierOf(dataType: DataType): ArrayConstructor {
	const size = sizeOf(dataType);
	if (size > 2 || /^u?int16$/.test(dataType)) return nativeConstructor(dataType);
	return nativeConstructor(dataType.startsWith("int") ? "int8" : `uint${8 * size}`);
}

const isBits = (dataType: DataType) => dataType.includes("float") && sizeOf(dataType) < 4;

/** The bytes of one element. */
export function elementOf(dataType: DataType, value: Scalar): Uint8Array {
	let element = new (carrierOf(dataType))(1);
	if (!isBits(dataType)) element.fill(value as never);
	else element = conversion(dataType, "float64").array("decode", Float64Array.of(value as number));
	return bytesOf(element, "the value");
}

/** The value of an array's first element. */
export function firstValue(dataType: DataType, array: NumericArray): Scalar {
	const values = isBits(dataType)
		? conversion("float64", dataType).array("decode", array.subarray(0, 1))
		: array;
	return values[0] as Scalar;
}

const blankCodes = new WeakMap<Blank, Uint8Array>();

/** The bytes of the code that Python stores for a blank cell. They are shared, so only read them. */
export function codeOf({ elementCodecs, storedType }: Layout, blank: Blank): Uint8Array {
	const known = blankCodes.get(blank);
	if (known) return known;
	const { given } = blank;
	const codecs = elementCodecs.slice(given.position);
	const value = scalarOf(given.dataType, given.value);
	const code =
		codecs.length > 0 ? new Chain(given.dataType, codecs).scalar("encode", value) : value;
	const bytes = elementOf(storedType, code);
	blankCodes.set(blank, bytes);
	return bytes;
}
