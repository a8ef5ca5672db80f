/** Drives a decoder over a frame. The result is a view of the decoder's own buffer. */

import { checkWholeElements } from "../stages/reorder.ts";
import { type Decoder, type StreamFormat, TOO_LONG, type Workspace } from "../wasm/decoder.ts";
import { type Block, damaged, type Frame, MAX_CHUNK_BYTES } from "./frames.ts";

/** Whether any byte from `start` up to `end` will be looked at. */
export type Wanted = (start: number, end: number) => boolean;

export interface Request {
	wanted?: Wanted | undefined;
	/** Undoes a shuffle filter as well. */
	shuffleSize?: number | undefined;
}

/** Keeps each part of the buffer aligned for any typed array. */
const padded = (length: number) => Math.ceil(length / 16) * 16;

/** Decompresses each wanted block to its place. A shuffled one goes by way of `scratch`. */
function inflateBlocks(workspace: Workspace, frame: Frame, blocks: Block[], at: Places): number {
	const { format, blosc, length } = frame as Required<Frame> & { format: StreamFormat };
	const { exports } = workspace;
	for (const block of blocks) {
		const share = block.length / block.streams.length;
		let to = blosc.unshuffle ? at.scratch : block.start;
		for (const stream of block.streams) {
			// A stream that would not have shrunk is stored as it is.
			const isPlain = stream.length === share;
			workspace.view(isPlain ? to : at.input, stream.length).set(stream);
			if (!isPlain && exports[format](at.input, stream.length, to, share) !== share) return -1;
			to += share;
		}
		if (blosc.unshuffle)
			exports[blosc.unshuffle](at.scratch, block.start, block.length, blosc.size);
	}
	return length as number;
}

/** Where the parts of the buffer start. The result comes first. */
interface Places {
	scratch: number;
	input: number;
}

/** Undefined if the result needs more room. */
function attempt(decoder: Decoder, frame: Frame, room: number, { wanted, shuffleSize }: Request) {
	const { body, blosc } = frame;
	const format = frame.format as StreamFormat;
	const blocks = blosc?.blocks?.filter(
		({ start, length }) => wanted?.(start, start + length) ?? true,
	);
	const scratchLength = shuffleSize ? room : (blosc?.blocks?.[0]?.length ?? 0);
	const at = { scratch: padded(room), input: padded(room) + padded(scratchLength) };

	return decoder.withBuffer(at.input + body.length, (workspace) => {
		const { exports } = workspace;
		if (!blocks) workspace.view(at.input, body.length).set(body);
		const length = blocks
			? inflateBlocks(workspace, frame, blocks, at)
			: exports[format](at.input, body.length, 0, room);
		if (length === TOO_LONG && frame.length === undefined) return undefined;
		const codec = blosc ? "blosc" : format;
		if (length < 0) throw damaged(codec, "it does not decompress to a whole chunk");
		if (length !== (frame.length ?? length)) {
			throw damaged(codec, `it holds ${length} bytes, but the chunk has ${frame.length}`);
		}
		if (!shuffleSize) return workspace.view(0, length);
		checkWholeElements(length, shuffleSize, "shuffle");
		if (length > 0) exports.unshuffleBytes(0, at.scratch, length, shuffleSize);
		return workspace.view(at.scratch, length);
	});
}

export function decompress(decoder: Decoder, frame: Frame, request: Request): Uint8Array {
	// Where nothing says how long the result is, as with text, the room grows until it fits.
	let room = frame.length ?? Math.min(8 * frame.body.length, MAX_CHUNK_BYTES);
	for (;;) {
		const result = attempt(decoder, frame, room, request);
		if (result) return result;
		if (room === MAX_CHUNK_BYTES) throw damaged(`${frame.format}`, `it holds over ${room} bytes`);
		room = Math.min(4 * room, MAX_CHUNK_BYTES);
	}
}
