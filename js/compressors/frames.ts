/**
 * Reads and checks what surrounds compressed streams. It needs no wasm, so a frame is checked
 * before another decoder gets it too.
 *
 * A blosc frame is a header of 16 bytes, the offset of each block, and the blocks. A block is one
 * stream, or one for each byte of an element; each stream has its length before it.
 */

import { CodecError } from "../base/errors.ts";
import type { Compressor } from "../layout/types.ts";
import { viewOf } from "../stages/checksums.ts";
import type { StreamFormat, Unshuffle } from "../wasm/decoder.ts";

/** The largest chunk that is decompressed, which is blosc's own limit. */
export const MAX_CHUNK_BYTES = 2 ** 31 - 17;

export function damaged(codec: string, reason: string, cause?: unknown): CodecError {
	const message = `${codec}: ${reason}; the data is damaged or truncated, or is not ${codec}`;
	return new CodecError("invalid_input", message, { codec, ...(cause !== undefined && { cause }) });
}

/** A part of the result, made of streams that each give an equal share of it. */
export interface Block {
	start: number;
	length: number;
	streams: Uint8Array[];
}

export interface Frame {
	/** Undefined where we have no decoder, or where nothing is compressed. */
	format: StreamFormat | undefined;
	/** Of the result, if the frame or the metadata says. */
	length: number | undefined;
	/** The compressed stream, or in a blosc frame that compresses nothing, the result. */
	body: Uint8Array;
	blosc?: { blocks: Block[] | undefined; size: number; unshuffle: Unshuffle | undefined };
}

const HEADER_LENGTH = 16;
const [BYTE_SHUFFLED, UNCOMPRESSED, BIT_SHUFFLED, RESERVED, UNSPLIT] = [1, 2, 4, 8, 16];
/** By the top three bits of the flags. The gaps are blosclz and snappy. */
const BLOSC_FORMATS = [undefined, "lz4", undefined, "zlib", "zstd"] as const;
/** No format gives more than this for each byte: zstd's 128 KiB from four. */
const MAX_RATIO = 2 ** 15;

function checkDeclared(codec: string, declared: number, bytes: Uint8Array, expected?: number) {
	if (declared !== (expected ?? declared)) {
		throw damaged(codec, `it declares ${declared} bytes, but the chunk has ${expected}`);
	}
	if (declared > MAX_CHUNK_BYTES) {
		const message = `${codec}: a chunk has ${declared} bytes; the limit is ${MAX_CHUNK_BYTES}`;
		throw new CodecError("invalid_input", message, { codec });
	}
	if (declared > bytes.length * MAX_RATIO) {
		throw damaged(codec, `${bytes.length} bytes cannot hold ${declared}`);
	}
}

function bloscBlocks(bytes: Uint8Array, length: number, size: number, maySplit: boolean): Block[] {
	const view = viewOf(bytes);
	const blockLength = view.getUint32(8, true);
	const count = Math.ceil(length / blockLength);
	const dataStart = HEADER_LENGTH + 4 * count;
	if (!(dataStart <= bytes.length)) throw damaged("blosc", "its table of blocks does not fit");
	const splits = maySplit && size <= 16 && blockLength >= 128 * size ? size : 1;

	// Blocks that share their bytes would make a small frame a long job.
	let unclaimed = bytes.length - dataStart;
	return Array.from({ length: count }, (_, index) => {
		const start = index * blockLength;
		const block: Block = { start, length: Math.min(blockLength, length - start), streams: [] };
		const streamCount = block.length === blockLength ? splits : 1;
		let at = view.getUint32(HEADER_LENGTH + 4 * index, true);
		while (block.streams.length < streamCount) {
			const isInside = at >= dataStart && at + 4 <= bytes.length;
			const end = isInside ? at + 4 + view.getUint32(at, true) : Infinity;
			unclaimed -= end - at;
			if (end > bytes.length || unclaimed < 0 || block.length % streamCount !== 0) {
				throw damaged("blosc", `block ${index} does not fit the frame`);
			}
			block.streams.push(bytes.subarray(at + 4, end));
			at = end;
		}
		return block;
	});
}

function bloscFrame(bytes: Uint8Array, expected: number | undefined): Frame {
	const [version, , flags = 0, size = 0] = bytes;
	const isKnown = version === 2 && !(flags & RESERVED) && flags >> 5 < BLOSC_FORMATS.length;
	if (bytes.length < HEADER_LENGTH || !isKnown || size === 0) {
		throw damaged("blosc", "it has no valid header");
	}
	const view = viewOf(bytes);
	const [length, storedLength] = [view.getUint32(4, true), view.getUint32(12, true)];
	checkDeclared("blosc", length, bytes, expected);
	const isPlain = flags & UNCOMPRESSED || length === 0;
	if (storedLength > bytes.length || (isPlain && storedLength !== HEADER_LENGTH + length)) {
		throw damaged("blosc", `its header gives ${storedLength} bytes, and there are ${bytes.length}`);
	}
	const frame = bytes.subarray(0, storedLength);
	if (storedLength < HEADER_LENGTH) throw damaged("blosc", "it ends inside its header");
	const blocks = isPlain ? undefined : bloscBlocks(frame, length, size, !(flags & UNSPLIT));
	const byBits = flags & BIT_SHUFFLED ? "unshuffleBits" : undefined;
	const unshuffle = flags & BYTE_SHUFFLED && size > 1 ? "unshuffleBytes" : byBits;
	const format = blocks && BLOSC_FORMATS[flags >> 5];
	return {
		format,
		length,
		body: frame.subarray(HEADER_LENGTH),
		blosc: { blocks, size, unshuffle },
	};
}

/** The size that the first zstd frame declares, if it does. Further frames may follow it. */
function zstdContentSize(bytes: Uint8Array): number | undefined {
	if (bytes.length < 6 || viewOf(bytes).getUint32(0, true) !== 0xfd2fb528) return undefined;
	const descriptor = bytes[4] as number;
	const isSingleSegment = (descriptor >> 5) & 1;
	const width = descriptor >> 6 ? 1 << (descriptor >> 6) : isSingleSegment;
	const start = 6 - isSingleSegment + ((1 << (descriptor & 3)) >> 1);
	const size = bytes.subarray(start, start + width).reduceRight((sum, byte) => sum * 256 + byte, 0);
	return width === 0 ? undefined : size + (width === 2 ? 256 : 0);
}

/** @param expected The length of the result, where the metadata settles it. */
export function readFrame(format: Compressor["format"], bytes: Uint8Array, expected?: number) {
	if (format === "blosc") return bloscFrame(bytes, expected);
	if (bytes.length < 5) throw damaged(format, `it has only ${bytes.length} bytes`);
	// numcodecs puts the length before an LZ4 block.
	const length = format === "lz4" ? viewOf(bytes).getUint32(0, true) : expected;
	if (length !== undefined) checkDeclared(format, length, bytes, expected);
	const first = format === "zstd" ? zstdContentSize(bytes) : undefined;
	if (first !== undefined && first > (length ?? 0)) checkDeclared(format, first, bytes, expected);
	return { format, length, body: format === "lz4" ? bytes.subarray(4) : bytes } as Frame;
}
