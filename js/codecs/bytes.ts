/** `bytes`. Elements are little-endian between steps, so only big-endian ones make this a step. */

import { sizeOf } from "../base/data-types.ts";
import type { CodecSpec } from "../base/types.ts";
import { type Codec, checkWholeElements, refuseConfig, type Step, settingsOf } from "./codec.ts";
import { BYTES } from "./names.ts";

export function isBigEndian(spec: CodecSpec): boolean {
	const endian = settingsOf(spec).endian ?? "little";
	if (endian !== "little" && endian !== "big") {
		refuseConfig(BYTES, 'endian must be "little" or "big"');
	}
	return endian === "big";
}

function swap(input: Uint8Array, { settings: size }: Step<number>): Uint8Array {
	checkWholeElements(input.length, size, BYTES);
	const result = new Uint8Array(input.length);
	// Sizes are powers of two, so this flips a byte's place within its element.
	for (let at = 0; at < input.length; at++) result[at] = input[at ^ (size - 1)] as number;
	return result;
}

/** Its settings are the size of what is reversed: a number, or one character of a text. */
export const bytes: Codec<number> = {
	name: BYTES,
	kind: "array_to_bytes",
	configure: (_, { dataType }) => sizeOf(dataType.replace(/(?<=^v2:.)\d+/, "1")),
	encodedLength: (length) => length,
	encode: swap,
	decode: swap,
};
