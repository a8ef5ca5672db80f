/** Follows a chunk from its values to its stored bytes, and makes a step of each codec. */

import { elementCount } from "../base/arrays.ts";
import {
	type ElementType,
	isVariable,
	type OrderedType,
	parseNumericType,
	sizeOf,
} from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { CodecSpec } from "../base/types.ts";
import { bytes, isBigEndian } from "../codecs/bytes.ts";
import { type Codec, refuseConfig, type Step, settingsOf } from "../codecs/codec.ts";
import { chainIn } from "../codecs/elementwise.ts";
import { BYTES, CAST_VALUE, LEGACY, NUMCODECS, SCALE_OFFSET } from "../codecs/names.ts";
import { transpose, transposed } from "../codecs/transpose.ts";

/** The spellings of the types that a numcodecs filter takes and gives. */
export function declaredTypes(codec: CodecSpec): { from: unknown; to: unknown } {
	const { dtype, astype, decode_dtype, encode_dtype } = settingsOf(codec);
	return { from: dtype ?? decode_dtype, to: astype ?? encode_dtype };
}

export function cannotCompute({ name }: CodecSpec, type: unknown): CodecError {
	const message = `${name} cannot compute in ${String(type).slice(0, 100)}`;
	return new CodecError("unsupported_data_type", `${message}; use an integer or float type`, {
		codec: name,
	});
}

/** Rust checks the name, which may be any of its 26. */
const unchecked = (name: unknown) => ({ dataType: String(name) as ElementType, isBig: false });

export class Lowering {
	readonly steps: Step[] = [];
	/** The bytes here, where the metadata settles that, and the most that there can be. */
	length: number | undefined;
	limit: number;
	/** The last codec that changed the elements. */
	filter: CodecSpec | undefined;
	#hasBecomeBytes = false;
	#shape: number[];

	/**
	 * @param type How the elements would be stored from here. Steps pass them on little-endian.
	 * @param shape Undefined if it is not known.
	 * @param isV2 In v2 a filter views the bytes as the type that it names, byte order included. In
	 * v3 only the `bytes` codec has a byte order.
	 */
	constructor(
		public type: OrderedType,
		shape: readonly number[] | undefined,
		readonly isV2: boolean,
	) {
		const isSized = shape && !isVariable(type.dataType);
		this.length = isSized ? elementCount(shape) * sizeOf(type.dataType) : undefined;
		this.limit = this.length ?? Infinity;
		this.#shape = [...(shape ?? [])];
	}

	add(row: Codec, codec: CodecSpec): void {
		if (row === bytes) {
			this.type = { ...this.type, isBig: isBigEndian(codec) };
		} else if (row === transpose) {
			this.#push(row, codec);
			this.#shape = transposed(this.#shape, codec);
		} else if (row.kind === "array_to_array") {
			this.#addFilter(row, codec);
		} else {
			if (row.kind === "bytes_to_bytes") this.finish();
			this.#push(row, codec);
			this.#hasBecomeBytes = true;
		}
	}

	/** Puts the elements in their stored byte order. */
	finish(): Step[] {
		if (!this.#hasBecomeBytes && isVariable(this.type.dataType)) {
			refuseConfig(BYTES, `${this.type.dataType} needs a codec such as vlen-utf8`);
		}
		if (!this.#hasBecomeBytes && this.type.isBig) this.#swap(this.type);
		this.#hasBecomeBytes = true;
		return this.steps;
	}

	#push(row: Codec, codec: CodecSpec, dataType = this.type.dataType, encodedType = dataType): Step {
		const { length, limit, isV2, filter } = this;
		const settings = row.configure(codec, {
			dataType,
			encodedType,
			isBig: this.type.isBig,
			shape: this.#shape,
			isV2,
			filter,
		});
		const step = { codec: row.name, settings, length, limit };
		this.steps.push(step);
		this.length = length === undefined ? length : row.encodedLength(length, settings);
		this.limit = row.encodedLength(limit, settings) ?? 2 * limit + 65_536;
		return step;
	}

	/** A swap of single bytes is no step, and nor are two that undo each other. */
	#swap({ dataType }: OrderedType): void {
		const last = this.steps.at(-1);
		const { settings: size } = this.#push(bytes, { name: BYTES }, dataType);
		if (last?.codec === BYTES && last.settings === size) this.steps.length -= 2;
		else if (size === 1) this.steps.pop();
	}

	#typesOf(row: Codec, codec: CodecSpec): { from: OrderedType; to: OrderedType } {
		const here = this.type;
		if (row.name === SCALE_OFFSET) return { from: here, to: here };
		if (row.name === CAST_VALUE) {
			const { data_type: type } = settingsOf(codec);
			return { from: here, to: unchecked(isRecord(type) ? type.name : type) };
		}
		const read = (spelling: unknown, otherwise: OrderedType) => {
			if (spelling == null) return otherwise;
			const type = parseNumericType(spelling);
			if (type) return { ...type, isBig: type.isBig && this.isV2 };
			if (NUMCODECS + row.name === LEGACY) return unchecked(spelling);
			throw cannotCompute(codec, spelling);
		};
		const declared = declaredTypes(codec);
		const from = read(declared.from, here);
		return { from, to: read(declared.to, from) };
	}

	#addFilter(row: Codec, codec: CodecSpec): void {
		const { from, to } = this.#typesOf(row, codec);
		const here = this.type;
		if (/^(bool|string|v2:)/.test(from.dataType)) throw cannotCompute(codec, from.dataType);
		const isAsItIs = !this.#hasBecomeBytes && from.dataType === here.dataType;
		if (!isAsItIs || from.isBig !== here.isBig) {
			if (!this.#hasBecomeBytes && (NUMCODECS + row.name === LEGACY || !this.isV2)) {
				const what = isAsItIs ? "has another byte order than" : `is not ${here.dataType}, like`;
				const message = `dtype ${declaredTypes(codec).from} ${what} the data here; make them agree`;
				refuseConfig(codec.name, message);
			}
			this.finish();
			if (from.isBig) this.#swap(from);
		}

		const earlier = isAsItIs && row.isElementwise && chainIn(this.steps.at(-1));
		const added = chainIn(this.#push(row, codec, from.dataType, to.dataType));
		if (earlier && added) {
			this.steps.pop();
			earlier.codecs.push(...added.codecs);
			earlier.encodedType = to.dataType;
		}
		this.type = to;
		this.filter = codec;
		this.#hasBecomeBytes = false;
	}
}
