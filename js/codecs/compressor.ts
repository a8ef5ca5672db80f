/** What the compressors share: our modules where they serve, and otherwise the registry's entry. */

import { plainBytes } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import type { JsonObject } from "../base/types.ts";
import {
	type Codec,
	damaged,
	MAX_CHUNK_BYTES,
	type OtherCodecs,
	refuseConfig,
	type Step,
	settingsOf,
	type Wanted,
} from "./codec.ts";
import { compress, type Encoding } from "./compress.ts";
import { decompress, type Frame, loadDecoder, type StreamFormat } from "./decompress.ts";
import { shuffleBytes } from "./shuffle.ts";

export interface CompressorSettings {
	/** Its name in the registry. */
	name: string;
	configuration: JsonObject;
	/** Of the elements that its bytes came from. */
	size: number;
}

/** What the metadata says of a result's size. */
export type Room = Pick<Step, "length" | "limit">;

interface Format {
	name: string;
	/** Checks what surrounds the streams. It needs no wasm, so it guards another's decoder too. */
	readFrame(bytes: Uint8Array, room: Room, wanted?: Wanted): Frame;
	/** Undefined, or with a NaN, where our encoders lack what the configuration asks for. */
	encoding(configuration: JsonObject, size: number): Encoding | undefined;
	/** The configuration as zarrita's entry takes it. */
	forOthers?(configuration: JsonObject): JsonObject;
	/** Compresses where the registry's entry cannot. */
	compressAlone?(bytes: Uint8Array): Promise<Uint8Array>;
}

interface ByteCodec {
	encode(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
	decode(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** No format gives more than this for each byte: zstd's 128 KiB from four. */
export const MAX_RATIO = 2 ** 15;

export function checkDeclared(codec: string, declared: number, bytes: Uint8Array, room: Room) {
	if (declared !== (room.length ?? declared)) {
		throw damaged(codec, `it declares ${declared} bytes, but the chunk has ${room.length}`);
	}
	const limit = Math.min(room.limit, MAX_CHUNK_BYTES);
	if (declared > limit) {
		const message = `${codec}: a chunk has ${declared} bytes; the limit is ${limit}`;
		throw new CodecError("invalid_input", message, { codec });
	}
	if (declared > bytes.length * MAX_RATIO) {
		throw damaged(codec, `${bytes.length} bytes cannot hold ${declared}`);
	}
}

/** A frame that is one stream. */
export function streamFrame(
	format: StreamFormat,
	body: Uint8Array,
	length: number | undefined,
	room: Room,
): Frame {
	if (body.length < 5) throw damaged(format, `it has only ${body.length} bytes`);
	if (length !== undefined) checkDeclared(format, length, body, room);
	return { format, length, body };
}

async function theirCodec(format: Format, settings: CompressorSettings, others: OtherCodecs) {
	const configuration = format.forOthers?.(settings.configuration) ?? settings.configuration;
	const meta = { dataType: "uint8", shape: [], codecs: [], fillValue: null };
	const entry = await others.theirs(settings.name)?.();
	return entry?.fromConfig(configuration, meta) as ByteCodec | undefined;
}

function needsRegister({ name }: CompressorSettings, what: string): never {
	refuseConfig(name, `${what} takes zarrita's codec; call register(zarr.registry) first`);
}

async function compressElsewhere(
	format: Format,
	bytes: Uint8Array,
	settings: CompressorSettings,
	others: OtherCodecs,
) {
	try {
		const compressed = await (await theirCodec(format, settings, others))?.encode(bytes);
		if (compressed) {
			// An encoder that has failed before may go on to give rubbish.
			format.readFrame(compressed, { length: bytes.length, limit: bytes.length });
			return compressed;
		}
	} catch (cause) {
		const { name } = settings;
		const message = `${name} could not compress the chunk: ${(cause as Error)?.message ?? cause}`;
		if (!format.compressAlone)
			throw new CodecError("invalid_config", message, { codec: name, cause });
	}
	return format.compressAlone?.(bytes) ?? needsRegister(settings, "compressing");
}

async function decodeElsewhere(
	format: Format,
	bytes: Uint8Array,
	settings: CompressorSettings,
	others: OtherCodecs,
) {
	const { name } = settings;
	const codec = await theirCodec(format, settings, others).catch((cause) => {
		const message = `${name}: no decoder could be loaded: ${cause?.message}`;
		throw new CodecError("wasm_unavailable", message, { codec: name, cause });
	});
	if (!codec) needsRegister(settings, "decoding this chunk");
	try {
		return plainBytes(await codec.decode(bytes));
	} catch (cause) {
		if (!/WebAssembly|wasm/i.test(String(cause)))
			throw damaged(format.name, "it does not decompress", cause);
		const message = `${name} needs WebAssembly, which could not be started: ${cause}`;
		throw new CodecError("wasm_unavailable", message, { codec: name, cause });
	}
}

export function compressor(format: Format): Codec<CompressorSettings> {
	const { name } = format;
	return {
		name,
		kind: "bytes_to_bytes",
		isCompressor: true,
		configure: (spec, { dataType }) => ({
			name: spec.name,
			configuration: settingsOf(spec),
			size: sizeOf(dataType),
		}),
		encodedLength: () => undefined,
		async encode(bytes, { settings }, { others, shuffleSize }) {
			const isOurs = !others.isPreferred(settings.name);
			const encoding = isOurs && format.encoding(settings.configuration, settings.size);
			const compressed = encoding && (await compress(encoding, bytes, shuffleSize));
			if (compressed) return compressed;
			const input = shuffleSize ? shuffleBytes("encode", bytes, shuffleSize) : bytes;
			return compressElsewhere(format, input, settings, others);
		},
		async decode(bytes, step, { others, wanted, shuffleSize }) {
			const frame = format.readFrame(bytes, step, wanted);
			let result = frame.body;
			if (frame.format !== "none") {
				const isOurs = !others.isPreferred(step.settings.name);
				const decoder = isOurs && frame.format && (await loadDecoder(frame.format));
				if (decoder) return () => decompress(name, decoder, frame, step.limit, shuffleSize);
				// Another's decoder reads all of a frame, so all of it is checked.
				if (wanted) format.readFrame(bytes, step);
				result = await decodeElsewhere(format, bytes, step.settings, others);
			}
			if (result.length !== (frame.length ?? result.length)) {
				throw damaged(name, `it holds ${result.length} bytes, but the chunk has ${frame.length}`);
			}
			return () => (shuffleSize ? shuffleBytes("decode", result, shuffleSize) : result);
		},
	};
}
