/** Packs a field as the user asks, reads it back, and measures the outcome. It runs in a worker. */

import { zipSync } from "fflate";
import { type Compressor, createDataset, type VariableSpec } from "zarr-scale-offset/dataset";
import { type Field, shapeOf } from "../data/field.ts";
import { type Floats, typeOf, type Values } from "../data/values.ts";
import { type Plan, planFor } from "./plan.ts";
import {
	COMPRESSORS,
	type Control,
	Refusal,
	readNumber,
	roundedUp,
	type Settings,
} from "./settings.ts";
import type { Subject } from "./subject.ts";

export type Memory = Map<string, Uint8Array>;

export const STORE_NAME = "packed.zarr";

export interface Packed {
	plan: Plan;
	/** What was packed. */
	values: Floats;
	result: Field;
	errors: Field;
	/** Both are rounded up, but never past the bound that was asked for. */
	largestError: number;
	guarantee: number;
	sizes: Record<"packed" | "plain" | "packedCompressed" | "plainCompressed", number>;
	compressor: string;
	/** The stored size under each compressor that takes these codes. */
	alternatives: Record<string, number>;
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

async function written(
	subject: Subject,
	values: Floats,
	plan: Plan | undefined,
	compressor: string,
) {
	const { name, dims, spans, attrs, coords } = subject;
	const memory: Memory = new Map();
	const packing = plan as VariableSpec["packing"];
	const variable = {
		dims,
		shape: shapeOf(spans),
		dataType: typeOf(values),
		attrs,
		packing,
		compressor: compressor as Compressor,
	};
	const dataset = await createDataset(
		memory,
		{ coords, variables: { [name]: variable } },
		{ cache: false },
	);
	await dataset.write(name, null, values);
	return { memory, dataset, size: sizeOfChunks(memory, name) };
}

async function measure(subject: Subject, values: Floats, settings: Settings): Promise<Packed> {
	const { spans, name } = subject;
	const plan = planFor(values, settings);
	const { compressor } = settings;
	// pcodec takes neither single bytes nor bfloat16.
	const offered = COMPRESSORS.filter(
		(each) => each !== "pcodec" || /^(u?int|float)(16|32)$/.test(plan.storedType),
	);
	if (!offered.some((each) => each === compressor)) {
		throw new Refusal("compressor", `${compressor} does not take ${plan.storedType}.`);
	}
	const bare = { ...subject, coords: {} };
	const alternatives: Packed["alternatives"] = {};
	for (const each of offered) alternatives[each] = (await written(bare, values, plan, each)).size;
	const { memory, dataset, size } = await written(subject, values, plan, compressor);
	const {
		data,
		stats: { missing },
	} = await dataset.read(name, null, { stats: true });
	const back = data as Floats;
	const codes = (await dataset.read(name, null, { dataType: "stored" })).data as Values;
	const errors = new Float64Array(back).map((value, i) => value - Number(values[i]));
	const largest = errors.reduce((most, error) => Math.max(most, Math.abs(error) || 0), 0);
	const stated = (error: number) =>
		Math.max(error, Math.min(roundedUp(error), readNumber("bound", settings.bound) ?? Infinity));

	const files = Object.fromEntries([...memory].map(([key, bytes]) => [STORE_NAME + key, bytes]));
	return {
		...{ plan, values, memory, name, compressor, alternatives },
		result: { spans, values: back, missing, codes },
		errors: { spans, values: errors, missing },
		largestError: stated(largest),
		guarantee: stated(plan.maxError),
		sizes: {
			packed: codes.byteLength,
			plain: values.byteLength,
			packedCompressed: size,
			plainCompressed: (await written(bare, values, undefined, compressor)).size,
		},
		// The chunks are compressed already.
		zip: zipSync(files, { level: 0 }),
	};
}

export async function pack(subject: Subject, values: Values, settings: Settings): Promise<Outcome> {
	try {
		return { packed: await measure(subject, asFloats(values), settings) };
	} catch (error) {
		if (error instanceof Refusal)
			return { refusal: { control: error.control, message: error.message } };
		throw error;
	}
}
