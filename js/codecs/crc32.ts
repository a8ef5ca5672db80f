/** `crc32c` and `crc32`, which differ in their polynomial. */

import { checksum } from "./checksum.ts";

/** Entry `256 * n + byte` is the remainder of that byte followed by `n` zeros. */
function makeTable(polynomial: number): Int32Array {
	const table = new Int32Array(8 * 256);
	for (let at = 0; at < table.length; at++) {
		let remainder = at < 256 ? at : (table[at - 256] as number);
		for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 && polynomial);
		table[at] = remainder;
	}
	return table;
}

function sum(table: Int32Array, view: DataView): number {
	const of = (zeros: number, byte: number) => table[256 * zeros + (byte & 0xff)] as number;
	const ofWord = (zeros: number, word: number) =>
		of(zeros + 3, word) ^
		of(zeros + 2, word >> 8) ^
		of(zeros + 1, word >> 16) ^
		of(zeros, word >> 24);
	let [crc, at] = [-1, 0];
	for (const end = view.byteLength - 8; at <= end; at += 8) {
		crc = ofWord(4, crc ^ view.getInt32(at, true)) ^ ofWord(0, view.getInt32(at + 4, true));
	}
	for (; at < view.byteLength; at++) crc = (crc >>> 8) ^ of(0, crc ^ view.getUint8(at));
	return ~crc >>> 0;
}

function sumBy(polynomial: number): (view: DataView) => number {
	let table: Int32Array | undefined;
	return (view) => {
		table ??= makeTable(polynomial);
		return sum(table, view);
	};
}

export const crc32c = /* @__PURE__ */ checksum("crc32c", /* @__PURE__ */ sumBy(0x82f63b78));
export const crc32 = /* @__PURE__ */ checksum("crc32", /* @__PURE__ */ sumBy(0xedb88320), "start");
