/** What a row of the table of codecs is. `shuffle.ts` is a short example. */

import type { ElementType } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { CodecSpec, JsonObject, Span } from "../base/types.ts";
import type { Elements } from "../base/window.ts";

/** The largest chunk that is decompressed or asked for by range, which is blosc's own limit. */
export const MAX_CHUNK_BYTES = 2 ** 31 - 17;

export type CodecKind = "array_to_array" | "array_to_bytes" | "bytes_to_bytes";

/** What reaches a codec on a chunk's way to the store. */
export interface CodecInput {
	dataType: ElementType;
	/** The type that it gives, if it is one that names types. */
	encodedType: ElementType;
	/** Whether the elements would be stored big-endian. Steps get them little-endian all the same. */
	isBig: boolean;
	shape: number[];
	isV2: boolean;
	/** The last codec before it that changed the elements. */
	filter: CodecSpec | undefined;
}

/** A codec in its place in an array's list, as data that survives JSON. */
export interface Step<Settings = unknown> {
	/** The name of its row. */
	codec: string;
	settings: Settings;
	/** The bytes on its decoded side, where the metadata settles that. */
	length: number | undefined;
	/** The most bytes that there can be on that side. */
	limit: number;
}

/** An entry of zarrita's registry. */
export type Loader = () => Promise<{ fromConfig(configuration: unknown, meta: unknown): unknown }>;

/** The codecs of others, by their names in a registry. */
export interface OtherCodecs {
	/** The entry as it stands, which may be ours. */
	current(name: string): Loader | undefined;
	/** The entry that is not ours: the one that stands, or the one that ours replaced. */
	theirs(name: string): Loader | undefined;
	/** Whether the application wants its own entry used, even where ours would do. */
	isPreferred(name: string): boolean;
}

/** For each block of this length in a chunk's codes, whether it will be looked at. */
export type Wanted = (blockLength: number) => Uint8Array;

/** The spans of a stored chunk that hold what is wanted. */
export interface Parts {
	/** Of the whole stored chunk. */
	length: number;
	/** `place` is where one goes in `bytes`, if not at its own offset. */
	spans: (Span & { place?: number })[];
	/** With the spans put in, they decode as the chunk does in all that is wanted. */
	bytes: Uint8Array;
}

/** The wanted parts of `length` bytes that are stored as they are, after a header. */
export function plainParts(wanted: Wanted, length: number, header: Uint8Array): Parts {
	const PAGE = 256;
	const [pages, spans] = [wanted(PAGE), [] as Span[]];
	for (let first = pages.indexOf(1), end = 0; first >= 0; first = pages.indexOf(1, end)) {
		const gap = pages.indexOf(0, first);
		end = gap < 0 ? pages.length : gap;
		spans.push({
			offset: header.length + first * PAGE,
			length: Math.min(end * PAGE, length) - first * PAGE,
		});
	}
	const bytes = new Uint8Array(header.length + length);
	bytes.set(header);
	return { length: bytes.length, spans, bytes };
}

export interface Hints {
	others: OtherCodecs;
	/** Left out, all bytes are. The others may hold anything. */
	wanted?: Wanted | undefined;
	/** For a compressor: the size of the elements to shuffle, or to put together again. */
	shuffleSize?: number | undefined;
}

/** Gives a result that holds only until the next `await`: the next chunk reuses its memory. */
export type Loan = () => Elements;

export interface Codec<Settings = unknown> {
	/** Without `numcodecs.`, which metadata may put before it. */
	name: string;
	kind: CodecKind;
	/** Whether each code depends on its own value alone. Neighbours of this sort run as one. */
	isElementwise?: true;
	/** Whether `compressor` made it. It then runs a `shuffle` before it, in the same pass. */
	isCompressor?: true;
	/** Checks a configuration, and gives all that the two directions need. */
	configure(spec: CodecSpec, input: CodecInput): Settings;
	/** Undefined where the data decides. It is then bounded, at twice the length and 64 KiB. */
	encodedLength(length: number, settings: Settings): number | undefined;
	/** Neither direction changes its input. */
	encode(input: Uint8Array, step: Step<Settings>, hints: Hints): Uint8Array | Promise<Uint8Array>;
	decode(input: Uint8Array, step: Step<Settings>, hints: Hints): Elements | Promise<Loan>;
}

export function settingsOf(codec: CodecSpec | undefined): JsonObject {
	return isRecord(codec?.configuration) ? codec.configuration : {};
}

export function refuseConfig(codec: string, message: string): never {
	throw new CodecError("invalid_config", `${codec}: ${message}`, { codec });
}

export function damaged(codec: string, reason: string, cause?: unknown): CodecError {
	const message = `${codec}: ${reason}; the data is damaged or truncated, or is not ${codec}`;
	return new CodecError("invalid_input", message, { codec, ...(cause !== undefined && { cause }) });
}

export function checkWholeElements(length: number, size: number, codec: string): void {
	if (length % size === 0) return;
	throw new CodecError(
		"invalid_input",
		`${codec}: ${length} bytes are not a whole number of elements of ${size}; the data is ` +
			"truncated, or was written with other metadata",
		{ codec },
	);
}
