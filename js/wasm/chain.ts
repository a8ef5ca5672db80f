/**
 * A list of codecs, compiled in wasm.
 *
 * Nobody calls `free`, and finalizers do not run inside a loop. So only the most recently used
 * chains keep their wasm side; the others keep their configuration and compile again if used.
 */

import {
	bytesOf,
	checkArray,
	checkChunk,
	constructorOf,
	overlap,
	type TypeInfo,
} from "../base/arrays.ts";
import { CodecError } from "../base/errors.ts";
import { allocate } from "../base/recycle.ts";
import { snapshot } from "../base/snapshot.ts";
import type { Chunk, CodecMetadata, CodecSpec, NumericArray, Scalar } from "../base/types.ts";
import { ChainHandle, canonicalCodecs, heapBytes } from "../generated/core.js";
import {
	type ChainDirection,
	DIRECTIONS,
	type Linear,
	readLinear,
	readSummary,
	type Summary,
} from "./boundary.ts";
import { call } from "./engine.ts";
import { stream, streamInputOf } from "./stream.ts";

export type { ChainDirection };

/** What chains may hold in wasm. An ordinary one holds 650 bytes, or twice that once it has written. */
const RESIDENT_BYTES = 8 * 1024 * 1024;

/** The chains that have a wasm side, with the one used longest ago first. */
const resident = new Map<ElementChain, ChainHandle>();

export class ElementChain {
	readonly summary: Summary;
	readonly #source: [dataType: unknown, codecs: unknown, fillValue: unknown];

	constructor(dataType: unknown, codecs: CodecSpec[], fillValue?: unknown) {
		this.#source = [snapshot(dataType), snapshot(codecs), snapshot(fillValue)];
		this.summary = readSummary(this.#handle().summary());
	}

	/** The wasm side, which lives until another chain is used. */
	#handle(): ChainHandle {
		const handle = resident.get(this) ?? call(() => new ChainHandle(...this.#source));
		resident.delete(this);
		// Kernels are made on first use, so a chain can grow after it is compiled.
		if (heapBytes() > RESIDENT_BYTES) {
			for (const [oldest, itsHandle] of resident) {
				resident.delete(oldest);
				itsHandle.free();
				if (heapBytes() <= RESIDENT_BYTES) break;
			}
		}
		resident.set(this, handle);
		return handle;
	}

	#types(direction: ChainDirection): [from: TypeInfo, to: TypeInfo] {
		const { decoded, encoded } = this.summary;
		return direction === "decode" ? [encoded, decoded] : [decoded, encoded];
	}

	/**
	 * Converts the first `count` elements of the input block into the output block. Call it inside
	 * `call`, and ask for `blocks()` again afterwards.
	 */
	runBlock(direction: ChainDirection, count: number): void {
		this.#handle().runBlock(DIRECTIONS[direction], count);
	}

	array(direction: ChainDirection, input: unknown, out?: unknown): NumericArray {
		const [from, to] = this.#types(direction);
		const array = checkArray(input, from, "the input");
		const Result = constructorOf(to);
		const result =
			out === undefined
				? new Result(allocate(array.length * Result.BYTES_PER_ELEMENT, direction === "decode"))
				: checkOut(checkArray(out, to, "out"), array);
		const handle = this.#handle();
		stream(streamInputOf(array), {
			verb: verbFor(direction),
			run: (count) => handle.runBlock(DIRECTIONS[direction], count),
			target: bytesOf(result, "out"),
		});
		return result;
	}

	chunk(direction: ChainDirection, input: unknown, out?: unknown): Chunk {
		const { data, shape, stride } = checkChunk(input, this.#types(direction)[0]);
		return { data: this.array(direction, data, out), shape, stride };
	}

	scalar(direction: ChainDirection, value: Scalar): Scalar {
		return call(
			() => this.#handle().scalar(DIRECTIONS[direction], value),
			(index) => ({ verb: verbFor(direction), index, value }),
		);
	}

	/** The chain as a line, in codes of the type `summary.codes`. */
	packing(): Linear {
		return call(() => readLinear(this.#handle().linear()));
	}

	encodedSize(bytes: number): number {
		return call(() => this.#handle().encodedSize(typeof bytes === "number" ? bytes : Number.NaN));
	}

	/** The chain of the same codecs for another fill value. */
	withFill(fillValue: unknown): ElementChain {
		const [dataType, codecs, own] = this.#source;
		return Object.is(fillValue, own)
			? this
			: new ElementChain(dataType, codecs as CodecSpec[], fillValue);
	}

	toJSON(): CodecMetadata[] {
		return call(() => canonicalCodecs(this.#source[0], this.#source[1]));
	}
}

function verbFor(direction: ChainDirection): string {
	return direction === "decode" ? "decode" : "encode";
}

function checkOut(out: NumericArray, input: NumericArray): NumericArray {
	if (overlap(bytesOf(out, "out"), bytesOf(input, "the input"))) {
		const message = "out shares memory with the input, which must not change; use another array";
		throw new CodecError("invalid_input", message);
	}
	if (out.length !== input.length) {
		const message = `out has ${out.length} elements, but the input has ${input.length}`;
		throw new CodecError("invalid_input", message);
	}
	return out;
}
