/** What the checksums share. They are not in wasm, because a plain sharded array reads without it. */

import { viewOf } from "../base/arrays.ts";
import { CodecError } from "../base/errors.ts";
import { type Codec, settingsOf } from "./codec.ts";

const LENGTH = 4;

export function checksum(
	name: string,
	sum: (view: DataView) => number,
	usualLocation = "end",
): Codec<{ isFirst: boolean }> {
	return {
		name,
		kind: "bytes_to_bytes",
		configure: (spec) => ({ isFirst: (settingsOf(spec).location ?? usualLocation) === "start" }),
		encodedLength: (length) => length + LENGTH,
		encode(bytes, { settings: { isFirst } }) {
			const result = new Uint8Array(bytes.length + LENGTH);
			result.set(bytes, isFirst ? LENGTH : 0);
			viewOf(result).setUint32(isFirst ? 0 : bytes.length, sum(viewOf(bytes)), true);
			return result;
		},
		decode(bytes, { settings: { isFirst } }) {
			const length = bytes.length - LENGTH;
			const covered = isFirst ? bytes.subarray(LENGTH) : bytes.subarray(0, length);
			const stored = length < 0 ? undefined : viewOf(bytes).getUint32(isFirst ? 0 : length, true);
			if (stored === sum(viewOf(covered))) return covered;
			const message = `${name}: the checksum does not match; the data is damaged or truncated`;
			throw new CodecError("invalid_input", message, { codec: name });
		},
	};
}
