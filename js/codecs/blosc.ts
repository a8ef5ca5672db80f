/**
 * A blosc frame is a header of 16 bytes, the offset of each block, and the blocks. A block is one
 * stream, or one for each byte of an element; each stream has its length before it.
 */

import { viewOf } from "../base/arrays.ts";
import type { JsonObject } from "../base/types.ts";
import { damaged, type Parts, plainParts, type Wanted } from "./codec.ts";
import { type Encoding, wholeIn } from "./compress.ts";
import { checkDeclared, compressor, MAX_RATIO, type Room } from "./compressor.ts";
import { type Block, type Frame, loadDecoder } from "./decompress.ts";

const HEADER_LENGTH = 16;
const [BYTE_SHUFFLED, UNCOMPRESSED, BIT_SHUFFLED, RESERVED, UNSPLIT] = [1, 2, 4, 8, 16];
/** By the top three bits of the flags. The gaps are blosclz and snappy. */
const FORMATS = [undefined, "lz4", undefined, "zlib", "zstd"] as const;

export const bloscFormat = (frame: Uint8Array) => FORMATS[(frame[2] as number) >> 5];

function readBlocks(
	bytes: Uint8Array,
	length: number,
	size: number,
	maySplit: boolean,
	wanted?: Wanted,
): Block[] {
	const view = viewOf(bytes);
	const blockLength = view.getUint32(8, true);
	const count = Math.ceil(length / blockLength);
	const dataStart = HEADER_LENGTH + 4 * count;
	if (!(dataStart <= bytes.length)) throw damaged("blosc", "its table of blocks does not fit");
	const splits = maySplit && size <= 16 && blockLength >= 128 * size ? size : 1;

	// Blocks that share their bytes would make a small frame a long job.
	let unclaimed = bytes.length - dataStart;
	const isWanted = wanted?.(blockLength);
	const indices = [...Array(count).keys()].filter((index) => isWanted?.[index] ?? true);
	return indices.map((index) => {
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

function readFrame(bytes: Uint8Array, room: Room, wanted?: Wanted): Frame {
	const [version, , flags = 0, size = 0] = bytes;
	const isKnown = version === 2 && !(flags & RESERVED) && flags >> 5 < FORMATS.length;
	if (bytes.length < HEADER_LENGTH || !isKnown || size === 0) {
		throw damaged("blosc", "it has no valid header");
	}
	const view = viewOf(bytes);
	const [length, storedLength] = [view.getUint32(4, true), view.getUint32(12, true)];
	checkDeclared("blosc", length, bytes, room);
	const isPlain = flags & UNCOMPRESSED || length === 0;
	if (storedLength > bytes.length || (isPlain && storedLength !== HEADER_LENGTH + length)) {
		throw damaged("blosc", `its header gives ${storedLength} bytes, and there are ${bytes.length}`);
	}
	if (storedLength < HEADER_LENGTH) throw damaged("blosc", "it ends inside its header");
	const frame = bytes.subarray(0, storedLength);
	const body = frame.subarray(HEADER_LENGTH);
	if (isPlain) return { format: "none", length, body };
	const format = bloscFormat(frame);
	const blocks = readBlocks(frame, length, size, !(flags & UNSPLIT), wanted);
	const byBits = flags & BIT_SHUFFLED ? "unshuffleBits" : undefined;
	const unshuffle = flags & BYTE_SHUFFLED && size > 1 ? "unshuffleBytes" : byBits;
	return { format, length, body, blocked: { blocks, size, unshuffle } };
}

/** The length of the header and the table. Without a header, it is a guess that seldom falls short. */
export function bloscHeadLength(length: number, head?: Uint8Array): number {
	const hasHeader = head && head.length >= HEADER_LENGTH;
	const blockLength = hasHeader ? viewOf(head).getUint32(8, true) : 16_384;
	return HEADER_LENGTH + 4 * Math.ceil(length / Math.max(blockLength, 64));
}

/** Undefined if our decoders could not make do with parts of this frame. */
export async function bloscParts(
	head: Uint8Array,
	length: number,
	wanted: Wanted,
): Promise<Parts | undefined> {
	const [view, flags] = [viewOf(head), head[2] as number];
	const [blockLength, stored] = [view.getUint32(8, true), view.getUint32(12, true)];
	if (view.getUint32(4, true) !== length || stored > 2 * length || blockLength < 64) return;
	if (flags & UNCOMPRESSED) return plainParts(wanted, length, head.subarray(0, HEADER_LENGTH));
	const format = bloscFormat(head);
	if (!format || !(await loadDecoder(format))) return;
	const isWanted = wanted(blockLength);
	const dataStart = HEADER_LENGTH + 4 * isWanted.length;
	// Threads store their blocks in the order in which they finish.
	const blocks = Array.from(isWanted, (isIt, index) => {
		const entry = HEADER_LENGTH + 4 * index;
		return { isIt, entry, offset: view.getUint32(entry, true) };
	}).sort((a, b) => a.offset - b.offset);

	// The wanted blocks make a frame of their own, one after another.
	let end = dataStart;
	const spans = [];
	for (const [at, { isIt, entry, offset }] of blocks.entries()) {
		const next = blocks[at + 1]?.offset ?? stored;
		if (offset < dataStart || next <= offset) return;
		if (!isIt) continue;
		spans.push({ offset, length: next - offset, entry, place: end });
		end += next - offset;
	}
	// Any shorter, and it would be refused for its ratio where the whole frame is not.
	const bytes = new Uint8Array(Math.min(stored, end + Math.ceil(length / MAX_RATIO)));
	bytes.set(head.subarray(0, dataStart));
	const table = viewOf(bytes);
	table.setUint32(12, end, true);
	for (const { entry, place } of spans) table.setUint32(entry, place, true);
	return { length: stored, spans, bytes };
}

/** v3 has names for 0, 1 and 2. numcodecs has -1 for its own choice, which comes back as it is. */
function shuffleOf({ shuffle }: JsonObject): number {
	const named = ["noshuffle", "shuffle", "bitshuffle"].indexOf(shuffle as string);
	return named >= 0 ? named : wholeIn(shuffle ?? 1, -1, 2);
}

function encoding(configuration: JsonObject, elementSize: number): Encoding | undefined {
	const { cname = "lz4", clevel, typesize, blocksize } = configuration;
	if (cname !== "lz4" && cname !== "zlib" && cname !== "zstd") return undefined;
	const size = wholeIn(typesize || elementSize, 1, 255) || 1;
	const shuffle = shuffleOf(configuration) < 0 ? (size === 1 ? 2 : 1) : shuffleOf(configuration);
	const module = `${cname === "zlib" ? "deflate" : cname}-encoder` as const;
	return [
		module,
		"blosc",
		wholeIn(clevel ?? 5, 0, 9),
		size,
		shuffle,
		wholeIn(blocksize ?? 0, 0, 2 ** 31),
	];
}

/** zarrita's blosc knows only 0, 1 and 2 as `shuffle`, and its memory does not survive another value. */
function forOthers(configuration: JsonObject): JsonObject {
	return { ...configuration, shuffle: Math.abs(shuffleOf(configuration)) || 0 };
}

export const blosc = /* @__PURE__ */ compressor({ name: "blosc", readFrame, encoding, forOthers });
