/** The stages that only move bytes. After a compressor, its decoder unshuffles with SIMD instead. */

import { CodecError } from "../base/errors.ts";

export function checkWholeElements(length: number, size: number, codec: string): void {
	if (length % size === 0) return;
	throw new CodecError(
		"invalid_input",
		`${codec}: ${length} bytes are not a whole number of elements of ${size}; the data is ` +
			"truncated, or was written with other metadata",
		{ codec },
	);
}

/** Reverses the bytes of each element. */
export function swapBytes(bytes: Uint8Array, size: number): Uint8Array {
	checkWholeElements(bytes.length, size, "bytes");
	const result = new Uint8Array(bytes.length);
	// Sizes are powers of two, so this flips a byte's place within its element.
	for (let at = 0; at < bytes.length; at++) result[at] = bytes[at ^ (size - 1)] as number;
	return result;
}

/** Shuffling transposes a table of elements by bytes, and unshuffling one of bytes by elements. */
export function shuffle(direction: "encode" | "decode", bytes: Uint8Array, size: number) {
	checkWholeElements(bytes.length, size, "shuffle");
	const result = new Uint8Array(bytes.length);
	const count = bytes.length / size;
	for (let byte = 0; count > 0 && byte < size; byte++) {
		const end = (byte + 1) * count;
		if (direction === "encode") {
			for (let to = byte * count, at = byte; to < end; at += size)
				result[to++] = bytes[at] as number;
		} else {
			for (let at = byte * count, to = byte; at < end; to += size)
				result[to] = bytes[at++] as number;
		}
	}
	return result;
}
