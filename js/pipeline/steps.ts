/** Runs a chunk through its steps. */

import type { Elements } from "../base/window.ts";
import type { Codec, Hints, OtherCodecs, Step } from "../codecs/codec.ts";
import { foreign } from "../codecs/foreign.ts";
import { BYTES } from "../codecs/names.ts";
import { shuffle } from "../codecs/shuffle.ts";
import { rowNamed } from "../codecs/table.ts";

export function rowOf({ codec }: Step): Codec {
	return rowNamed(codec) ?? foreign;
}

/** The size of an element, if the step here is a compressor that takes on the shuffle before it. */
function shuffleSizeFor(steps: Step[], position: number): number | undefined {
	const [step, before] = [steps[position], steps[position - 1]];
	const isFused = before?.codec === shuffle.name && step && rowOf(step).isCompressor;
	return isFused ? (before.settings as number) : undefined;
}

export async function encodeSteps(steps: Step[], codes: Uint8Array, others: OtherCodecs) {
	let bytes = codes;
	for (const [position, step] of steps.entries()) {
		if (shuffleSizeFor(steps, position + 1)) continue;
		bytes = await rowOf(step).encode(bytes, step, {
			others,
			shuffleSize: shuffleSizeFor(steps, position),
		});
	}
	return bytes;
}

/** @param use Gets elements that it must not change, and that hold only until it returns. */
export async function decodeSteps<Result>(
	steps: Step[],
	stored: Uint8Array,
	{ others, wanted }: Hints,
	use: (codes: Elements) => Result,
): Promise<Result> {
	let [data, isOnLoan]: [Elements, boolean] = [stored, false];
	for (let position = steps.length - 1; position >= 0; position--) {
		const [step, next] = [steps[position] as Step, steps[position - 1]];
		const row = rowOf(step);
		const keepsPlaces = position === 0 || (position === 1 && next?.codec === BYTES);
		const shuffleSize = shuffleSizeFor(steps, position);
		if (shuffleSize) position--;
		// A codec whose size the data decides waits for its decoder, and would lose a loan meanwhile.
		const mayWait = row.encodedLength(0, step.settings) === undefined;
		const input: Elements = isOnLoan && mayWait ? data.slice() : data;
		const decoded = row.decode(input as Uint8Array, step, {
			others,
			wanted: keepsPlaces ? wanted : undefined,
			shuffleSize,
		});
		isOnLoan ||= decoded instanceof Promise;
		data = decoded instanceof Promise ? (await decoded)() : decoded;
	}
	return use(data);
}
