/** Lowers codecs to stages. */

import { type Elements, elementsOf, sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { DataType } from "../base/types.ts";
import {
	BYTE_CODECS,
	BYTES,
	CAST_VALUE,
	CHECKSUMS,
	isPackingCodec,
	LEGACY,
	NUMCODECS,
	SCALE_OFFSET,
	shortName,
	TRANSPOSE,
	TYPED_FILTERS,
} from "../names.ts";
import type { CodecSpec } from "../wasm/chain.ts";
import { settingsOf } from "./codec-list.ts";
import type { Compressor, Stage } from "./types.ts";

export const CHECKSUM_LENGTH = 4;

/** Whether a codec of ours works on elements of a type. */
export function isTyped({ name }: CodecSpec): boolean {
	return isPackingCodec(name) || TYPED_FILTERS.includes(shortName(name));
}

export function isByteCodec({ name }: CodecSpec): boolean {
	return BYTE_CODECS.includes(shortName(name));
}

/** Whether a layout can hold a codec, so that zarrita need not run it. */
export function isOwnCodec(codec: CodecSpec): boolean {
	return isTyped(codec) || isByteCodec(codec) || codec.name === BYTES || codec.name === TRANSPOSE;
}

/** The spellings of the types that a numcodecs filter takes and gives. */
export function declaredTypes(codec: CodecSpec): { from: unknown; to: unknown } {
	const { dtype, astype, decode_dtype, encode_dtype } = settingsOf(codec);
	return { from: dtype ?? decode_dtype, to: astype ?? encode_dtype };
}

function refuse({ name }: CodecSpec, message: string): never {
	throw new CodecError("invalid_config", `${name}: ${message}`, { codec: name });
}

function numpyType(codec: CodecSpec, spelling: unknown): Elements {
	const elements = elementsOf(spelling);
	if (elements) return elements;
	// Rust checks the name, which may be any of its 26.
	if (codec.name === LEGACY) return { dataType: String(spelling) as DataType, isBig: false };
	const message = `${codec.name} cannot compute in ${String(spelling).slice(0, 100)}`;
	throw new CodecError("unsupported_data_type", `${message}; use an integer or float type`, {
		codec: codec.name,
	});
}

/** Follows a chunk from its values to its stored bytes, one codec at a time. */
export class Lowering {
	readonly stages: Stage[] = [];
	/** How the bytes would be stored from here. Stages pass elements on little-endian. */
	elements: Elements;
	/** The length of the bytes here. */
	length: number | undefined;
	#hasBecomeBytes = false;

	/**
	 * @param keepsByteOrder In v2 a filter views the bytes as the type that it names, byte order
	 * included. In v3 only the `bytes` codec has a byte order.
	 */
	constructor(
		elements: Elements,
		count: number | undefined,
		readonly keepsByteOrder: boolean,
	) {
		this.elements = elements;
		this.length = count === undefined ? undefined : count * sizeOf(elements.dataType);
	}

	/** Returns false, and adds nothing, if the codec is not ours. */
	add(codec: CodecSpec): boolean {
		if (isTyped(codec)) this.#addTyped(codec);
		else if (codec.name === BYTES) this.#addByteOrder(codec);
		else if (isByteCodec(codec)) this.#addBytes(codec);
		else return false;
		return true;
	}

	/** Puts the elements in their stored byte order. */
	finish(): Stage[] {
		if (this.elements.isBig && !this.#hasBecomeBytes) this.#swap(this.elements);
		this.#hasBecomeBytes = true;
		return this.stages;
	}

	#swap({ dataType }: Elements): void {
		const last = this.stages.at(-1);
		const size = sizeOf(dataType);
		if (last?.kind === "swap" && last.size === size) this.stages.pop();
		else if (size > 1) this.stages.push({ kind: "swap", size, length: this.length });
	}

	#addByteOrder(codec: CodecSpec): void {
		const { endian = "little" } = settingsOf(codec);
		if (endian !== "little" && endian !== "big" && endian !== null) {
			refuse(codec, 'endian must be "little" or "big"');
		}
		this.elements = { ...this.elements, isBig: endian === "big" };
	}

	#typesOf(codec: CodecSpec): { from: Elements; to: Elements } {
		const from = this.elements;
		if (codec.name === SCALE_OFFSET) return { from, to: from };
		if (codec.name === CAST_VALUE) {
			// Rust checks the name, which may be any of its 26.
			const { data_type: type } = settingsOf(codec);
			const dataType = String(isRecord(type) ? type.name : type) as DataType;
			return { from, to: { dataType, isBig: false } };
		}
		const read = (spelling: unknown, otherwise: Elements) => {
			if (spelling == null) return otherwise;
			const elements = numpyType(codec, spelling);
			return this.keepsByteOrder ? elements : { ...elements, isBig: false };
		};
		const declared = declaredTypes(codec);
		const viewed = read(declared.from, from);
		return { from: viewed, to: read(declared.to, viewed) };
	}

	#addTyped(codec: CodecSpec): void {
		const { from, to } = this.#typesOf(codec);
		const { dataType } = from;
		const here = this.elements;
		const isAsItIs = !this.#hasBecomeBytes && dataType === here.dataType;
		if (!isAsItIs || from.isBig !== here.isBig) {
			if (!this.#hasBecomeBytes && (codec.name === LEGACY || !this.keepsByteOrder)) {
				const what = isAsItIs ? "has another byte order than" : `is not ${here.dataType}, like`;
				refuse(codec, `dtype ${declaredTypes(codec).from} ${what} the data here; make them agree`);
			}
			this.finish();
			if (from.isBig) this.#swap(from);
		}

		const { length } = this;
		const name = isPackingCodec(codec.name) ? codec.name : NUMCODECS + shortName(codec.name);
		const last = this.stages.at(-1);
		if (shortName(name) === "delta") {
			if (!elementsOf(dataType)) refuse(codec, `it cannot compute in ${dataType}; remove it`);
			this.stages.push({ kind: "delta", dataType, storedType: to.dataType, length });
		} else if (last?.kind === "elements" && isAsItIs) {
			last.codecs.push({ ...codec, name });
		} else {
			this.stages.push({ kind: "elements", dataType, codecs: [{ ...codec, name }], length });
		}
		this.length = length && (length / sizeOf(dataType)) * sizeOf(to.dataType);
		this.elements = to;
		this.#hasBecomeBytes = false;
	}

	#addBytes(codec: CodecSpec): void {
		this.finish();
		const { length } = this;
		const [name, configuration] = [shortName(codec.name), settingsOf(codec)];
		const checksum = CHECKSUMS.find((known) => known === name);
		if (name === "shuffle") {
			this.stages.push({ kind: "shuffle", size: this.#shuffleSize(codec), length });
		} else if (checksum) {
			const isAtStart = configuration.location === "start";
			this.stages.push({ kind: "checksum", name: checksum, isAtStart, length });
			this.length = length === undefined ? undefined : length + CHECKSUM_LENGTH;
		} else {
			const format = name as Compressor["format"];
			this.stages.push({ kind: "compressor", format, name: codec.name, configuration, length });
			this.length = undefined;
		}
	}

	/** Left out, it is numcodecs' 4 in v2, and zarr-python's width of the type in v3. */
	#shuffleSize(codec: CodecSpec): number {
		const given = settingsOf(codec).elementsize ?? (this.keepsByteOrder ? 4 : 0);
		const size = /^\d{1,9}$/.test(String(given)) ? Number(given) : Number.NaN;
		if (Number.isNaN(size)) refuse(codec, "elementsize must be a whole number, zero or more");
		return size || sizeOf(this.elements.dataType);
	}
}
