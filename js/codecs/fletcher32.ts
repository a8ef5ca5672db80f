import { checksum } from "./checksum.ts";

/** As in HDF5: big-endian words, and sums that run from 1 to 65535 once they have left zero. */
function sum(view: DataView): number {
	const reduce = (sum: number) => sum && ((sum - 1) % 0xffff) + 1;
	const { byteLength } = view;
	let [low, high] = [0, 0];
	// Over this many bytes the sums stay below 2^53.
	const SPAN = 1 << 18;
	for (let start = 0; start < byteLength; start += SPAN) {
		for (let at = start, end = Math.min(start + SPAN, byteLength); at < end; at += 2) {
			low += at + 1 < end ? view.getUint16(at) : view.getUint8(at) << 8;
			high += low;
		}
		[low, high] = [reduce(low), reduce(high)];
	}
	return high * 0x10000 + low;
}

export const fletcher32 = /* @__PURE__ */ checksum("fletcher32", sum);
