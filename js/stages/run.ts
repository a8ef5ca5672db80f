/** Runs a chunk through its stages. */

import { aligned, bytesOf, constructorOf } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { compress, decompressorFor, type Fallbacks, type Wanted } from "../compressors/run.ts";
import type { Stage } from "../layout/types.ts";
import { Chain } from "../wasm/chain.ts";
import { runDelta } from "../wasm/delta.ts";
import { addChecksum, verifyChecksum } from "./checksums.ts";
import { checkWholeElements, shuffle, swapBytes } from "./reorder.ts";

type Direction = "encode" | "decode";

const chains = new WeakMap<Stage, Chain>();

function runElements(direction: Direction, stage: Stage & { kind: "elements" }, bytes: Uint8Array) {
	const chain = chains.get(stage) ?? new Chain(stage.dataType, stage.codecs);
	chains.set(stage, chain);
	const from = direction === "encode" ? chain.summary.decoded : chain.summary.encoded;
	checkWholeElements(bytes.length, sizeOf(from.name), stage.codecs[0]?.name as string);
	return bytesOf(chain.array(direction, aligned(constructorOf(from), bytes)), "the chunk");
}

/** Runs any stage but a compressor. Only a checksum's result can be a view of its input. */
export function runFilter(
	direction: Direction,
	stage: Exclude<Stage, { kind: "compressor" }>,
	bytes: Uint8Array,
): Uint8Array {
	switch (stage.kind) {
		case "elements":
			return runElements(direction, stage, bytes);
		case "delta": {
			const { dataType, storedType } = stage;
			const size = sizeOf(direction === "encode" ? dataType : storedType);
			checkWholeElements(bytes.length, size, "delta");
			return runDelta(direction, dataType, storedType, bytes);
		}
		case "swap":
			return swapBytes(bytes, stage.size);
		case "shuffle":
			return shuffle(direction, bytes, stage.size);
		case "checksum":
			return (direction === "encode" ? addChecksum : verifyChecksum)(stage, bytes);
	}
}

export async function encodeStages(stages: Stage[], codes: Uint8Array, fallbacks: Fallbacks) {
	let bytes = codes;
	for (const stage of stages) {
		bytes =
			stage.kind === "compressor"
				? await compress(stage, bytes, fallbacks)
				: runFilter("encode", stage, bytes);
	}
	return bytes;
}

interface Decoding<Result> {
	fallbacks: Fallbacks;
	/** The bytes of the result that will be looked at, if not all. The others may hold anything. */
	wanted?: Wanted | undefined;
	/** Gets a view that it must not change, and that holds only until it returns. */
	use(bytes: Uint8Array): Result;
}

export async function decodeStages<Result>(
	stages: Stage[],
	stored: Uint8Array,
	{ fallbacks, wanted, use }: Decoding<Result>,
): Promise<Result> {
	let [bytes, isLent] = [stored, false];
	for (let position = stages.length - 1; position >= 0; position--) {
		const stage = stages[position] as Stage;
		if (stage.kind !== "compressor") {
			bytes = runFilter("decode", stage, bytes);
			continue;
		}
		// Another chunk may take a decoder's buffer while this one waits.
		const decompress = await decompressorFor(stage, isLent ? bytes.slice() : bytes, fallbacks);
		const next = stages[position - 1];
		const keepsPlaces = position === 0 || (position === 1 && next?.kind === "swap");
		const shuffleSize = next?.kind === "shuffle" ? next.size : undefined;
		if (shuffleSize) position--;
		bytes = decompress({ wanted: keepsPlaces ? wanted : undefined, shuffleSize });
		isLent = true;
	}
	return use(bytes);
}

/** Refuses a decoded chunk of another size than its shape needs. */
export function checkLength(bytes: Uint8Array, count: number, size: number): void {
	if (bytes.length === count * size) return;
	throw new CodecError(
		"invalid_input",
		`it has ${Math.floor(bytes.length / size)} elements (${bytes.length} bytes), but its shape ` +
			`needs ${count} (${count * size} bytes); it is truncated, or was written with other metadata`,
	);
}
