import { checksum } from "./checksum.ts";

const MODULUS = 65_521;

function sum(view: DataView): number {
	let [low, high] = [1, 0];
	// Over this many bytes the sums stay below 2^31.
	const SPAN = 2048;
	for (let start = 0; start < view.byteLength; start += SPAN) {
		for (let at = start, end = Math.min(start + SPAN, view.byteLength); at < end; at++) {
			low += view.getUint8(at);
			high += low;
		}
		[low, high] = [low % MODULUS, high % MODULUS];
	}
	return high * 0x10000 + low;
}

export const adler32 = /* @__PURE__ */ checksum("adler32", sum, "start");
