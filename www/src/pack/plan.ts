/** Chooses a packing for the settings, with a guarantee that holds for every value to be packed. */

import { CodecError, type CodecMetadata, createChain, planPacking } from "zarr-scale-offset";
import type { Floats } from "../data/values.ts";
import { formatCount, spell } from "../format.ts";
import { Refusal, readNumber, roundedUp, type Settings } from "./settings.ts";

/** What `createDataset` needs, and what is promised. */
export interface Plan {
	dataType: string;
	codecs: CodecMetadata[];
	fillValue: number;
	/** Only a CF plan has any. */
	attributes?: Record<string, unknown>;
	storedType: string;
	maxError: number;
}

interface Range {
	dataType: "float32" | "float64";
	min: number;
	max: number;
}

export function extentOf(values: Floats): Range {
	let [min, max] = [Infinity, -Infinity];
	for (const value of values) {
		if (value < min) min = value;
		if (value > max) max = value;
	}
	if (min > max)
		throw new Refusal("values", "Every value in view is missing, so there is nothing to pack.");
	if (min === -Infinity || max === Infinity) {
		throw new Refusal(
			"values",
			"Some values in view are infinite, and no code can stand for them.",
		);
	}
	return { dataType: values instanceof Float32Array ? "float32" : "float64", min, max };
}

/** A guarantee says nothing of values outside its range, so the range may only be widened. */
function rangeFor(values: Floats, settings: Settings): Range {
	const extent = extentOf(values);
	const inType = extent.dataType === "float32" ? Math.fround : Number;
	const min = inType(readNumber("range", settings.min) ?? extent.min);
	const max = inType(readNumber("range", settings.max) ?? extent.max);
	if (!Number.isFinite(min) || !Number.isFinite(max)) {
		throw new Refusal("range", `This range is more than ${extent.dataType} can hold.`);
	}
	if (min <= extent.min && extent.max <= max) return { ...extent, min, max };
	const outside = values.filter((value) => value < min || value > max).length;
	const [least, greatest] = [spell(extent.min, values), spell(extent.max, values)];
	const count = outside === 1 ? "1 value lies" : `${formatCount(outside)} values lie`;
	throw new Refusal("range", `${count} outside this range. It must cover ${least} to ${greatest}.`);
}

/** Undefined where the package refuses. */
function attempt<T>(run: () => T): T | undefined {
	try {
		return run();
	} catch (error) {
		if (error instanceof CodecError && error.code !== "wasm_unavailable") return undefined;
		throw error;
	}
}

function planRange(range: Range, settings: Settings): Plan {
	const { type, rounding, convention } = settings;
	const bound = readNumber("bound", settings.bound);
	// Rounding in one direction errs by up to a whole step, not half of one.
	const factor = rounding.startsWith("towards") ? 2 : 1;
	const prefer = settings.prefer === "size" ? "size" : "precision";
	const planFor = (goal: { storedType: string } | { maxError: number; prefer: typeof prefer }) =>
		attempt(
			() =>
				(convention === "cf"
					? planPacking(range, { ...goal, convention })
					: planPacking(range, goal)) as Plan,
		);

	if (bound !== undefined && bound <= 0)
		throw new Refusal("bound", "The bound must be above zero.");
	const plan = planFor(
		bound === undefined ? { storedType: type } : { maxError: bound / factor, prefer },
	);
	if (!plan && bound === undefined) throw new Refusal("type", `${type} cannot cover this range.`);
	if (!plan) {
		const finest = Math.min(
			...["uint32", "int32"].map((storedType) => planFor({ storedType })?.maxError ?? Infinity),
		);
		const advice =
			finest < Infinity ? ` The smallest that can is ${roundedUp(factor * finest)}.` : "";
		throw new Refusal("bound", `This bound cannot be met.${advice}`);
	}
	const codecs = plan.codecs.map(({ name, configuration }) => ({
		name,
		configuration:
			name === "cast_value" && rounding !== "nearest-even"
				? { ...configuration, rounding }
				: configuration,
	}));
	const { dataType, fillValue, attributes, storedType } = plan;
	return { dataType, codecs, fillValue, attributes, storedType, maxError: factor * plan.maxError };
}

/** Rounding in one direction can push an end of the range past the last code, or onto NaN's. */
function holdsEnds({ codecs }: Plan, { dataType, min, max }: Range): boolean {
	const chain = createChain({ dataType, codecs });
	return [min, max].every((end) => Number.isFinite(attempt(() => chain.decode(chain.encode(end)))));
}

export function planFor(values: Floats, settings: Settings): Plan {
	const range = rangeFor(values, settings);
	const plan = planRange(range, settings);
	if (settings.rounding === "nearest-even" || holdsEnds(plan, range)) return plan;
	const margin = plan.maxError / 2;
	const roomier = planRange(
		{ ...range, min: range.min - margin, max: range.max + margin },
		settings,
	);
	if (holdsEnds(roomier, range)) return roomier;
	throw new Refusal(
		"rounding",
		`This rounding takes an end of the range out of ${plan.storedType}.`,
	);
}
