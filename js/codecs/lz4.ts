/** numcodecs' `lz4`: the length of the result, and one LZ4 block. */

import { viewOf } from "../base/arrays.ts";
import { compressor, streamFrame } from "./compressor.ts";

export const lz4 = /* @__PURE__ */ compressor({
	name: "lz4",
	encoding: () => ["lz4-encoder", "lz4"],
	readFrame(bytes, step) {
		const length = bytes.length < 4 ? undefined : viewOf(bytes).getUint32(0, true);
		return { ...streamFrame("lz4", bytes, length, step), body: bytes.subarray(4) };
	},
});
