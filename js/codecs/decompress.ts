/** Drives a decoder over a frame. The result is a view of the decoder's own buffer. */

import { CodecError } from "../base/errors.ts";
import { type CodecModule, loadModule, TOO_LONG, type Workspace } from "../wasm/module.ts";
import { checkWholeElements, damaged, MAX_CHUNK_BYTES } from "./codec.ts";

export type StreamFormat = "lz4" | "zstd" | "zlib" | "gzip" | "pcodec";

export const loadDecoder = (format: StreamFormat) =>
	loadModule(format === "zlib" || format === "gzip" ? "deflate" : format);

/** A part of the result, made of streams that each give an equal share of it. */
export interface Block {
	start: number;
	length: number;
	streams: Uint8Array[];
}

export interface Frame {
	/** Undefined where we have no decoder. */
	format: StreamFormat | "none" | undefined;
	/** Of the result, if the frame or the metadata says. */
	length: number | undefined;
	/** The compressed stream, or where nothing is compressed, the result. */
	body: Uint8Array;
	/** In place of one stream, the blocks that are wanted. */
	blocked?: { blocks: Block[]; size: number; unshuffle: string | undefined };
	/** A last argument for the decoder. */
	setting?: number;
}

/** Where the parts of the buffer start. The result comes first. */
interface Places {
	scratch: number;
	input: number;
}

/** Keeps each part of the buffer aligned for any typed array. */
const padded = (length: number) => Math.ceil(length / 16) * 16;

/** Decompresses to the start of the buffer. A shuffled block goes by way of `scratch`. */
function inflate(workspace: Workspace, frame: Frame, room: number, at: Places): number {
	const { body, blocked } = frame;
	const { exports } = workspace;
	const run = exports[frame.format as StreamFormat] as (...numbers: number[]) => number;
	if (!blocked) {
		workspace.view(at.input, body.length).set(body);
		return run(at.input, body.length, 0, room, frame.setting ?? 0);
	}
	const { blocks, size, unshuffle } = blocked;
	for (const block of blocks) {
		const share = block.length / block.streams.length;
		let to = unshuffle ? at.scratch : block.start;
		for (const stream of block.streams) {
			// A stream that would not have shrunk is stored as it is.
			const isPlain = stream.length === share;
			workspace.view(isPlain ? to : at.input, stream.length).set(stream);
			if (!isPlain && run(at.input, stream.length, to, share) !== share) return -1;
			to += share;
		}
		if (unshuffle) exports[unshuffle]?.(at.scratch, block.start, block.length, size);
	}
	return room;
}

/** Undefined if the result needs more room. */
function attempt(codec: string, decoder: CodecModule, frame: Frame, room: number, shuffleSize = 0) {
	const scratchLength = shuffleSize ? room : (frame.blocked?.blocks[0]?.length ?? 0);
	const at = { scratch: padded(room), input: padded(room) + padded(scratchLength) };

	return decoder.withBuffer(at.input + frame.body.length, (workspace) => {
		const length = inflate(workspace, frame, room, at);
		if (length === TOO_LONG && frame.length === undefined) return undefined;
		if (length < 0) throw damaged(codec, "it does not decompress to a whole chunk");
		if (length !== (frame.length ?? length)) {
			throw damaged(codec, `it holds ${length} bytes, but the chunk has ${frame.length}`);
		}
		if (!shuffleSize) return workspace.view(0, length);
		checkWholeElements(length, shuffleSize, "shuffle");
		if (length > 0) workspace.exports.unshuffleBytes?.(0, at.scratch, length, shuffleSize);
		return workspace.view(at.scratch, length);
	});
}

/** @param limit The most bytes that the result may have. */
export function decompress(
	codec: string,
	decoder: CodecModule,
	frame: Frame,
	limit: number,
	shuffleSize?: number,
): Uint8Array {
	const most = Math.min(limit, MAX_CHUNK_BYTES);
	try {
		// Where nothing says how long the result is, as with text, the room grows until it fits.
		for (let room = frame.length ?? Math.min(8 * frame.body.length, most); ; ) {
			const result = attempt(codec, decoder, frame, room, shuffleSize);
			if (result) return result;
			if (room === most) throw damaged(codec, `it holds over ${room} bytes`);
			room = Math.min(4 * room, most);
		}
	} catch (cause) {
		throw cause instanceof CodecError ? cause : damaged(codec, "its decoder gave up", cause);
	}
}
