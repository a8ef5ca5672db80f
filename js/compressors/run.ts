/** Compressors: our decoders where they serve, and otherwise the entry that was in the registry. */

import { plainBytes } from "../base/arrays.ts";
import { CodecError } from "../base/errors.ts";
import type { Compressor } from "../layout/types.ts";
import { shuffle } from "../stages/reorder.ts";
import { loadDecoder } from "../wasm/decoder.ts";
import { decompress, type Request } from "./decompress.ts";
import { damaged, type Frame, readFrame } from "./frames.ts";

export type { Wanted } from "./decompress.ts";

type Stage = Compressor & { length: number | undefined };

interface ByteCodec {
	encode(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
	decode(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** An entry of zarrita's registry. */
export type Loader = () => Promise<{ fromConfig(configuration: unknown, meta: unknown): unknown }>;

/** The codecs of others, by their names in a registry. */
export interface Fallbacks {
	entry(name: string): Loader | undefined;
	/** Whether the application wants its own entry used, even where ours would do. */
	isPreferred(name: string): boolean;
}

export const NO_FALLBACKS: Fallbacks = { entry: () => undefined, isPreferred: () => false };

/**
 * zarrita's blosc knows only 0, 1 and 2, and its memory does not survive another value. v3 has
 * names for them, and numcodecs has -1 for its own choice.
 */
function bloscShuffle(given: unknown): number {
	return Math.max(
		0,
		["noshuffle", "shuffle", "bitshuffle"].indexOf(given as string),
		[0, 1, 2].indexOf(given as number),
		Number(given === -1 || given == null),
	);
}

async function otherCodec({ name, format, configuration }: Stage, fallbacks: Fallbacks) {
	const settings =
		format === "blosc"
			? { ...configuration, shuffle: bloscShuffle(configuration.shuffle) }
			: configuration;
	const meta = { dataType: "uint8", shape: [], codecs: [], fillValue: null };
	return (await fallbacks.entry(name)?.())?.fromConfig(settings, meta) as ByteCodec | undefined;
}

function needsRegister({ name }: Stage, what: string): CodecError {
	const message = `${name}: ${what} takes zarrita's codec; call register(zarr.registry) first`;
	return new CodecError("invalid_config", message, { codec: name });
}

export async function compress(stage: Stage, bytes: Uint8Array, fallbacks: Fallbacks) {
	const { format, name } = stage;
	try {
		const codec = await otherCodec(stage, fallbacks);
		if (codec) {
			const compressed = await codec.encode(bytes);
			// An encoder that has failed before may go on to give rubbish.
			readFrame(format, compressed, bytes.length);
			return compressed;
		}
	} catch (cause) {
		// zarrita has entries for these two, but they cannot encode.
		if (format !== "gzip" && format !== "zlib") {
			const message = `${name} could not compress the chunk: ${(cause as Error)?.message ?? cause}`;
			throw new CodecError("invalid_config", message, { codec: name, cause });
		}
	}
	if (format !== "gzip" && format !== "zlib") throw needsRegister(stage, "compressing");
	const compression = new CompressionStream(format === "zlib" ? "deflate" : format);
	const compressed = new Blob([bytes as BlobPart]).stream().pipeThrough(compression);
	return new Uint8Array(await new Response(compressed).arrayBuffer());
}

async function decodeElsewhere(stage: Stage, frame: Frame, bytes: Uint8Array, others: Fallbacks) {
	const { format, name } = stage;
	const codec = await otherCodec(stage, others).catch((cause) => {
		const message = `${name}: no decoder could be loaded: ${cause?.message}`;
		throw new CodecError("wasm_unavailable", message, { codec: name, cause });
	});
	if (!codec) throw needsRegister(stage, "decoding this chunk");
	let result: Uint8Array;
	try {
		result = plainBytes(await codec.decode(bytes));
	} catch (cause) {
		if (!/WebAssembly|wasm/i.test(String(cause)))
			throw damaged(format, "it does not decompress", cause);
		const message = `${name} needs WebAssembly, which could not be started: ${cause}`;
		throw new CodecError("wasm_unavailable", message, { codec: name, cause });
	}
	if (result.length === (frame.length ?? result.length)) return result;
	throw damaged(format, `it holds ${result.length} bytes, but the chunk has ${frame.length}`);
}

/**
 * Checks a frame, and loads what it takes. The function that this resolves to must be called at
 * once, and its result used at once: that may be a view of memory that the next chunk reuses.
 */
export async function decompressorFor(stage: Stage, bytes: Uint8Array, fallbacks: Fallbacks) {
	const frame = readFrame(stage.format, bytes, stage.length);
	const { format, blosc, body } = frame;
	const decoder = format && !fallbacks.isPreferred(stage.name) && (await loadDecoder(format));
	if (decoder) {
		return (request: Request) => {
			try {
				return decompress(decoder, frame, request);
			} catch (cause) {
				if (cause instanceof CodecError) throw cause;
				throw damaged(stage.format, "its decoder gave up", cause);
			}
		};
	}
	const isPlain = blosc && !blosc.blocks;
	const result = isPlain ? body : await decodeElsewhere(stage, frame, bytes, fallbacks);
	return ({ shuffleSize }: Request) =>
		shuffleSize ? shuffle("decode", result, shuffleSize) : result;
}
