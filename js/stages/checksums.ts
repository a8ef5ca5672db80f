/** crc32c and fletcher32. They are not in wasm, because a plain sharded array reads without it. */

import { CodecError } from "../base/errors.ts";
import { CHECKSUM_LENGTH } from "../layout/lower.ts";
import type { Stage } from "../layout/types.ts";

type Checksum = Extract<Stage, { kind: "checksum" }>;

const CASTAGNOLI = 0x82f63b78;
let crcTable: Int32Array | undefined;

/** Entry `256 * n + byte` is the remainder of that byte followed by `n` zeros. */
function makeCrcTable(): Int32Array {
	const table = new Int32Array(8 * 256);
	for (let at = 0; at < table.length; at++) {
		let remainder = at < 256 ? at : (table[at - 256] as number);
		for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 && CASTAGNOLI);
		table[at] = remainder;
	}
	return table;
}

function crc32c(view: DataView): number {
	crcTable ??= makeCrcTable();
	const table = crcTable;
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

/** As in HDF5: big-endian words, and sums that run from 1 to 65535 once they have left zero. */
function fletcher32(view: DataView): number {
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

const SUMS = { crc32c, fletcher32 };

export function viewOf(bytes: Uint8Array): DataView {
	return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function addChecksum({ name, isAtStart }: Checksum, bytes: Uint8Array): Uint8Array {
	const result = new Uint8Array(bytes.length + CHECKSUM_LENGTH);
	result.set(bytes, isAtStart ? CHECKSUM_LENGTH : 0);
	viewOf(result).setUint32(isAtStart ? 0 : bytes.length, SUMS[name](viewOf(bytes)), true);
	return result;
}

/** Returns a view of the bytes that the checksum covers. */
export function verifyChecksum({ name, isAtStart }: Checksum, bytes: Uint8Array): Uint8Array {
	const length = bytes.length - CHECKSUM_LENGTH;
	const covered = isAtStart ? bytes.subarray(CHECKSUM_LENGTH) : bytes.subarray(0, length);
	const stored = length < 0 ? undefined : viewOf(bytes).getUint32(isAtStart ? 0 : length, true);
	if (stored === SUMS[name](viewOf(covered))) return covered;
	const message = `${name}: the checksum does not match; the data is damaged or truncated`;
	throw new CodecError("invalid_input", message, { codec: name });
}
