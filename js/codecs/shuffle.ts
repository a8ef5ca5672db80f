/** numcodecs' `shuffle`: the first byte of each element, then the second of each, and so on. */

import { sizeOf } from "../base/data-types.ts";
import type { Direction } from "../base/types.ts";
import { type Codec, checkWholeElements, refuseConfig, settingsOf } from "./codec.ts";

export function shuffleBytes(direction: Direction, bytes: Uint8Array, size: number): Uint8Array {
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

/** Its settings are the size of an element. */
export const shuffle: Codec<number> = {
	name: "shuffle",
	kind: "bytes_to_bytes",
	configure(spec, { dataType, isV2 }) {
		// Left out, it is numcodecs' 4 in v2, and zarr-python's width of the type in v3.
		const given = settingsOf(spec).elementsize ?? (isV2 ? 4 : 0);
		if (/^\d{1,9}$/.test(String(given))) return Number(given) || sizeOf(dataType);
		refuseConfig(spec.name, "elementsize must be a whole number, zero or more");
	},
	encodedLength: (length) => length,
	encode: (bytes, { settings }) => shuffleBytes("encode", bytes, settings),
	decode: (bytes, { settings }) => shuffleBytes("decode", bytes, settings),
};
