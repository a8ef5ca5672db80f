/** Hands data or a range to the planner in wasm. */

import { isNumericArray, typeOfArray } from "./arrays.ts";
import { call } from "./core/engine.ts";
import { isRecord, snapshot } from "./core/snapshot.ts";
import { elementsOf, stream } from "./core/stream.ts";
import { CodecError, reading } from "./errors.ts";
import { planBounds, scanBlock } from "./generated/core.js";
import { BYTES } from "./names.ts";
import type {
	CodecMetadata,
	DataType,
	NameOf,
	NumericArray,
	Scalar,
	ScalarOf,
	TypeOfArray,
	TypeSpelling,
} from "./types.ts";

export interface PackingRange<D extends TypeSpelling = TypeSpelling> {
	dataType: D;
	min: Scalar;
	max: Scalar;
}

export type PackingGoal =
	{ maxError: number; storedType?: undefined } | { storedType: TypeSpelling; maxError?: undefined };

export interface Packing<D extends DataType = DataType> {
	dataType: D;
	/** Ready for `zarr.create`, with `bytes` last. Append a compressor if you want one. */
	codecs: CodecMetadata[];
	fillValue: ScalarOf<D>;
	storedType: DataType;
	/** No value of `dataType` in the range comes back further from itself than this. */
	maxError: number;
}

function readGoal(goal: unknown): unknown {
	const { maxError, storedType } = isRecord(goal) ? goal : ({} as Record<string, unknown>);
	if (typeof maxError === "number" && storedType === undefined) return maxError;
	if (typeof storedType === "string" && maxError === undefined) return storedType;
	const message = "the goal must be either { maxError: number } or { storedType: string }";
	throw new CodecError("invalid_input", message);
}

function readSource(source: unknown): [dataType: unknown, bounds: unknown] {
	if (isNumericArray(source)) {
		const dataType = typeOfArray(source);
		let bounds: unknown;
		const run = (count: number) => {
			bounds = scanBlock(dataType, bounds, count);
		};
		stream(elementsOf(source), { verb: "pack", run });
		return [dataType, bounds];
	}
	if (!isRecord(source) || !("min" in source && "max" in source)) {
		const message = "the source must be a typed array or { dataType, min, max }";
		throw new CodecError("invalid_input", message);
	}
	return [snapshot(source.dataType), snapshot([source.min, source.max])];
}

/** Chooses codecs and a fill value for data or a range, with a guaranteed error bound. */
export function planPacking<A extends NumericArray>(
	data: A,
	goal: PackingGoal,
): Packing<TypeOfArray<A>>;
export function planPacking<D extends TypeSpelling>(
	range: PackingRange<D>,
	goal: PackingGoal,
): Packing<NameOf<D>>;
export function planPacking(source: unknown, goal: unknown): Packing {
	const target = reading("the goal", "invalid_input", () => readGoal(goal));
	const range = reading("the source", "invalid_input", () => readSource(source));
	const [own, [dataType, fillValue, storedType, maxError]] = call(() =>
		planBounds(...range, target),
	);
	const all: CodecMetadata[] = [...own, { name: BYTES, configuration: { endian: "little" } }];
	const codecs = all.map(({ name, configuration = {} }) => ({ name, configuration }));
	return { dataType, codecs, fillValue, storedType, maxError };
}
