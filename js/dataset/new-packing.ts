/** From a variable's `packing` to what its document must say. */

import type { CodecSpec, JsonObject, Scalar } from "../base/types.ts";
import type { Packing, PackingGoal } from "../index.ts";
import type { Layout } from "../metadata/types.ts";
import { asFloat, toJson } from "./attributes.ts";
import {
	checkMembers,
	isRecord,
	LAYOUT,
	planPacking,
	refuseInput,
	sizeOf,
	spell,
	tagged,
} from "./core.ts";

export interface Recipe {
	/** The array's own type, which under CF is the stored one. */
	dataType: string;
	storedType: string;
	/** Those before `bytes`. */
	codecs: CodecSpec[];
	attributes: JsonObject;
	fillValue: unknown;
}

/** A spelled scalar, as JSON has it: a long integer in digits, and NaN as text. */
function inJson(value: unknown): unknown {
	if (Array.isArray(value)) return value.map(inJson);
	const spelled = typeof value === "number" || typeof value === "bigint" ? spell(value) : value;
	return typeof spelled === "string" && /^-?\d+(\.0)?$/.test(spelled) ? tagged(spelled) : spelled;
}

/** In v3, xarray takes a float's `_FillValue` only as base64 of a float64. */
const inBase64 = (value: unknown) =>
	btoa(String.fromCharCode(...new Uint8Array(Float64Array.of(Number(value)).buffer)));

/** An array that has only these CF attributes, if any. Where nothing is written, it reads as missing. */
export function plainRecipe(dataType: string, cf: JsonObject): Recipe {
	const isFloat = dataType.startsWith("float");
	const { scale_factor, add_offset, _FillValue: mask, missing_value: others, _Unsigned } = cf;
	const isEncoded = typeof mask === "string" && mask.endsWith("=");
	const attributes = {
		scale_factor: asFloat(scale_factor),
		add_offset: asFloat(add_offset),
		_FillValue: isFloat && mask != null && !isEncoded ? inBase64(mask) : inJson(mask ?? undefined),
		missing_value:
			isFloat && others != null
				? toJson(Array.isArray(others) ? others.map(Number) : Number(others))
				: inJson(others),
		_Unsigned,
	};
	const blank = dataType === "string" ? "" : dataType === "bool" ? false : 0;
	const fillValue = isFloat ? "NaN" : inJson(mask ?? [others].flat()[0] ?? blank);
	return { dataType, storedType: dataType, codecs: [], attributes, fillValue };
}

/** @param missing The code that NaN is written as, if there is one. */
function recipeOfLayout(
	{ elementCodecs, dataType, storedType, fill }: Layout,
	missing: Scalar | undefined,
): Recipe {
	const cf =
		elementCodecs[0]?.name === "cf" ? (elementCodecs[0].configuration as JsonObject) : undefined;
	// In v3 only `bytes` has a byte order.
	const codecs = JSON.parse(
		JSON.stringify(elementCodecs.slice(cf ? 1 : 0)).replace(/">(?=[iuf]\d")/g, '"<'),
	);
	const own = cf?.maskFillValue
		? { missing_value: [cf.fillValue, cf.missing_value ?? []].flat() }
		: {};
	const plain = plainRecipe(`${cf?.storedType ?? dataType}`, { ...cf, ...own });
	const isFloat = plain.dataType.startsWith("float");
	let fillValue = inJson(fill.given.value);
	if (isFloat && (codecs.length === 0 || (!cf && missing !== undefined))) fillValue = "NaN";
	else if (cf && codecs.length === 0 && missing !== undefined) {
		// `_Unsigned` may have given the code another sign than the array's type has.
		const wrap = plain.dataType.startsWith("u") ? BigInt.asUintN : BigInt.asIntN;
		fillValue = inJson(wrap(8 * sizeOf(plain.dataType), BigInt(missing)));
	}
	return { ...plain, storedType, codecs, fillValue };
}

function recipeOfPlan({ dataType, storedType, codecs, fillValue, ...plan }: Packing): Recipe {
	const plain = plainRecipe(dataType, Reflect.get(plan, "attributes") ?? {});
	return { ...plain, storedType, codecs: codecs.slice(0, -1), fillValue: inJson(fillValue) };
}

export function recipeOf(dataType: string, packing: unknown): Recipe {
	if (!isRecord(packing))
		refuseInput("packing must be { min, max, maxError }, or another array's packing");
	const layout: Layout | undefined = Reflect.get(packing, LAYOUT) as Layout | undefined;
	const missing = Array.isArray(packing.missing) ? packing.missing : undefined;
	if (layout) return recipeOfLayout(layout, missing?.[0]);
	if (Array.isArray(packing.codecs)) return recipeOfPlan(packing as unknown as Packing);
	if (missing && packing.convention === "cf") {
		const [_FillValue, ...others] = missing;
		const line = { scale_factor: packing.scale, add_offset: packing.offset };
		return plainRecipe(`${packing.storedType}`, {
			...line,
			_FillValue,
			missing_value: others.length > 0 ? missing : undefined,
		});
	}
	if (missing)
		refuseInput(
			"a copy of a packing by codecs has lost digits; pass the variable's packing itself",
		);
	checkMembers(packing, "packing", [
		"min",
		"max",
		"maxError",
		"storedType",
		"prefer",
		"convention",
	]);
	const {
		min,
		max,
		convention = "cf",
		prefer = packing.storedType ? undefined : "size",
		...goal
	} = packing;
	const range = { dataType, min: min as number, max: max as number };
	return recipeOfPlan(planPacking(range, { ...goal, convention, prefer } as PackingGoal));
}
