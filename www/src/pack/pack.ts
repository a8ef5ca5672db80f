/** Packs a field as the user asks, reads it back, and measures the outcome. It runs in a worker. */

import { zipSync } from "fflate";
import { read, register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { type Field, shapeOf } from "../data/field.ts";
import { type Floats, typeOf, type Values } from "../data/values.ts";
import { type Memory, type Subject, writeArray, writeDataset } from "./dataset.ts";
import { type Plan, planFor } from "./plan.ts";
import { type Control, Refusal, readNumber, roundedUp, type Settings } from "./settings.ts";

export interface Packed {
	plan: Plan;
	/** What was packed. */
	values: Floats;
	result: Field;
	errors: Field;
	/** Both are rounded up, but never past the bound that was asked for. */
	largestError: number;
	guarantee: number;
	sizes: Record<"packed" | "plain" | "packedZstd" | "plainZstd", number>;
	/** The store, the array's name in it, and the store as a zip file. */
	memory: Memory;
	name: string;
	zip: Uint8Array<ArrayBuffer>;
}

export type Outcome =
	| { packed: Packed; refusal?: never }
	| { packed?: never; refusal: { control: Control; message: string } };

function asFloats(values: Values): Floats {
	if (values instanceof Float32Array || values instanceof Float64Array) return values;
	const floats = new (values.BYTES_PER_ELEMENT <= 2 ? Float32Array : Float64Array)(values.length);
	for (const [i, value] of values.entries()) {
		floats[i] = Number(value);
		if (!Number.isSafeInteger(floats[i])) {
			throw new Refusal(
				"values",
				"These integers are too large to become floats exactly, so they are not packed.",
			);
		}
	}
	return floats;
}

function sizeOfChunks(memory: Memory, name: string): number {
	const chunks = [...memory].filter(([key]) => key.startsWith(`/${name}/c/`));
	return chunks.reduce((sum, [, bytes]) => sum + bytes.length, 0);
}

async function measure(subject: Subject, values: Floats, settings: Settings): Promise<Packed> {
	const { spans } = subject;
	const plan = planFor(values, settings);
	const { memory, name, array } = await writeDataset(subject, values, plan);
	const numeric = array as zarr.Array<"float32" | "float64">;
	const {
		data: back,
		stats: { missing },
	} = await read(numeric, null, { stats: true });
	const codes = (await read(numeric, null, { dataType: "stored" })).data as Values;
	const errors = new Float64Array(back).map((value, i) => value - Number(values[i]));
	const largest = errors.reduce((most, error) => Math.max(most, Math.abs(error) || 0), 0);
	const stated = (error: number) =>
		Math.max(error, Math.min(roundedUp(error), readNumber("bound", settings.bound) ?? Infinity));

	const plain: Memory = new Map();
	await writeArray(plain, name, values, {
		dtype: typeOf(values),
		shape: shapeOf(spans),
		fillValue: Number.NaN,
	});
	const files = Object.fromEntries([...memory].map(([key, bytes]) => [key.slice(1), bytes]));
	return {
		...{ plan, values, memory, name },
		result: { spans, values: back, missing, codes },
		errors: { spans, values: errors, missing },
		largestError: stated(largest),
		guarantee: stated(plan.maxError),
		sizes: {
			packed: codes.byteLength,
			plain: values.byteLength,
			packedZstd: sizeOfChunks(memory, name),
			plainZstd: sizeOfChunks(plain, name),
		},
		// The chunks are compressed already.
		zip: zipSync(files, { level: 0 }),
	};
}

export async function pack(subject: Subject, values: Values, settings: Settings): Promise<Outcome> {
	register(zarr.registry);
	try {
		return { packed: await measure(subject, asFloats(values), settings) };
	} catch (error) {
		if (error instanceof Refusal)
			return { refusal: { control: error.control, message: error.message } };
		throw error;
	}
}
