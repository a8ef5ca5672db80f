/** Packs a field as the user asks, and measures the outcome. */

import { createChain, type Packing, planPacking } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { messageOf } from "./dom.ts";
import type { Field } from "./variable.ts";

export interface Settings {
	storedType: string;
	bound: number | undefined;
	rounding: string;
	/** Each defaults to the field's own. */
	min: number | undefined;
	max: number | undefined;
}

export type Control = "stored-type" | "bound" | "rounding" | "range";

/** An error, and the control that can put it right. */
export class SettingError extends Error {
	constructor(
		readonly control: Control,
		message: string,
	) {
		super(message);
	}
}

function blaming<T>(control: Control, run: () => T): T {
	try {
		return run();
	} catch (error) {
		throw new SettingError(control, messageOf(error));
	}
}

export interface Packed {
	plan: Packing<"float32" | "float64">;
	codes: Uint8Array;
	result: Field;
	errors: Field;
	largestError: number;
}

export type Extent = [least: number, greatest: number];

export function extentOf({ values }: Field): Extent {
	let [min, max] = [Infinity, -Infinity];
	for (const value of values) {
		if (Number.isFinite(value)) [min, max] = [Math.min(min, value), Math.max(max, value)];
	}
	return min <= max ? [min, max] : [0, 0];
}

export function pack(field: Field, [least, greatest]: Extent, settings: Settings): Packed {
	const { storedType, bound, rounding, min = least, max = greatest } = settings;
	const { values } = field;
	const dataType = values instanceof Float32Array ? "float32" : "float64";
	const range = { dataType, min, max } as const;
	// Any range that can be packed at all fits this type, so an error here is the range's own.
	blaming("range", () => planPacking(range, { storedType: "uint16" }));
	const plan =
		bound === undefined
			? blaming("stored-type", () => planPacking(range, { storedType }))
			: blaming("bound", () => planPacking(range, { maxError: bound }));
	const cast = plan.codecs.findLast(({ name }) => name === "cast_value");
	if (cast && rounding !== "nearest-even") cast.configuration.rounding = rounding;

	const covers = min <= least && greatest <= max;
	const culprit = covers && rounding !== "nearest-even" ? "rounding" : "range";
	const chain = createChain(plan);
	const codes = blaming(culprit, () => chain.encode(values));
	const back = chain.decode(codes);
	const differences = Float64Array.from(back, (value, i) => value - (values[i] ?? 0));
	const lost = back.filter((value, i) => Number.isNaN(value) && !Number.isNaN(values[i])).length;
	if (lost > 0) {
		throw new SettingError(
			culprit,
			`${lost} values land on NaN's code, and would read back as missing.`,
		);
	}

	const digits = 2 * codes.BYTES_PER_ELEMENT;
	const isBits = /^b?float/.test(plan.storedType);
	const codeAt = (i: number) =>
		isBits ? `0x${codes[i]?.toString(16).padStart(digits, "0")}` : `${codes[i]}`;
	return {
		plan,
		codes: new Uint8Array(codes.buffer),
		result: { ...field, values: back, codeAt },
		errors: { ...field, values: differences, codeAt: undefined },
		largestError: differences.reduce((most, x) => Math.max(most, Math.abs(x) || 0), 0),
	};
}

export async function compressedSize(bytes: Uint8Array): Promise<number> {
	const meta = { dataType: "uint8" as const, shape: [bytes.length], codecs: [], fillValue: null };
	const Zstd = await zarr.registry.get("zstd")?.();
	return (await Zstd?.fromConfig({ level: 3 }, meta).encode(bytes))?.length ?? Number.NaN;
}
