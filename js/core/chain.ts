/**
 * A list of codecs, compiled in wasm.
 *
 * Nobody calls `free`, and finalizers do not run inside a loop. So only the most recently compiled
 * chains keep their wasm side; the others keep their configuration and compile again if used.
 */

import {
	bytesOf,
	checkArray,
	checkChunk,
	constructorOf,
	overlap,
	type TypeInfo,
} from "../arrays.ts";
import { CodecError } from "../errors.ts";
import { CompiledChain, canonicalCodecs } from "../generated/core.js";
import type { Chunk, CodecMetadata, Direction, NumericArray, Scalar } from "../types.ts";
import { call } from "./engine.ts";
import { allocate } from "./recycle.ts";
import { snapshot } from "./snapshot.ts";
import { stream } from "./stream.ts";

/** A codec whose configuration has not been checked yet. */
export interface CodecSpec {
	name: string;
	configuration?: unknown;
}

interface Summary {
	decoded: TypeInfo;
	encoded: TypeInfo;
	encodedFill: Scalar | undefined;
	/** False if a codec passed the fill value on untransformed. */
	fillIsEncoded: boolean;
	/** Whether encoding a decoded element may store another value than the one that was read. */
	mayDrift: boolean;
	pairs: number;
}

function summarise(compiled: CompiledChain): Summary {
	const [from, to, encodedFill, fillIsEncoded, mayDrift, pairs] = compiled.summary();
	const decoded = { name: from[0], carrier: from[1] };
	const encoded = { name: to[0], carrier: to[1] };
	return { decoded, encoded, encodedFill, fillIsEncoded, mayDrift, pairs };
}

/** The budget for compiled chains, in map entries of 24 bytes. Any chain costs a base amount. */
const RESIDENT_PAIRS = 300_000;
const BASE_PAIRS = 500;

const resident = new Map<Chain, CompiledChain>();
let residentPairs = 0;

export class Chain {
	readonly summary: Summary;
	readonly #source: [dataType: unknown, codecs: unknown, fillValue: unknown];

	constructor(dataType: unknown, codecs: CodecSpec[], fillValue?: unknown) {
		this.#source = [snapshot(dataType), snapshot(codecs), snapshot(fillValue)];
		const compiled = this.#compile();
		this.summary = summarise(compiled);
		this.#admit(compiled);
	}

	#compile(): CompiledChain {
		return call(() => new CompiledChain(...this.#source));
	}

	#admit(compiled: CompiledChain): CompiledChain {
		residentPairs += BASE_PAIRS + this.summary.pairs;
		for (const [oldest, itsChain] of resident) {
			if (residentPairs <= RESIDENT_PAIRS) break;
			residentPairs -= BASE_PAIRS + oldest.summary.pairs;
			resident.delete(oldest);
			itsChain.free();
		}
		resident.set(this, compiled);
		return compiled;
	}

	get #compiled(): CompiledChain {
		return resident.get(this) ?? this.#admit(this.#compile());
	}

	#types(direction: Direction): [from: TypeInfo, to: TypeInfo] {
		const { decoded, encoded } = this.summary;
		return direction === "encode" ? [decoded, encoded] : [encoded, decoded];
	}

	array(direction: Direction, input: unknown, out?: unknown): NumericArray {
		const [from, to] = this.#types(direction);
		const array = checkArray(input, from, "the input");
		const Result = constructorOf(to);
		const result =
			out === undefined
				? new Result(allocate(array.length * Result.BYTES_PER_ELEMENT, direction === "decode"))
				: checkOut(checkArray(out, to, "out"), array);
		const compiled = this.#compiled;
		stream(array, {
			verb: direction,
			run: (count) => compiled.run(direction === "encode", count),
			target: bytesOf(result, "out"),
		});
		return result;
	}

	chunk(direction: Direction, input: unknown, out?: unknown): Chunk {
		const { data, shape, stride } = checkChunk(input, this.#types(direction)[0]);
		return { data: this.array(direction, data, out), shape, stride };
	}

	scalar(direction: Direction, value: Scalar): Scalar {
		return call(
			() => this.#compiled.scalar(direction === "encode", value),
			(index) => ({ verb: direction, index, value }),
		);
	}

	encodedSize(bytes: number): number {
		return call(() => this.#compiled.encodedSize(typeof bytes === "number" ? bytes : Number.NaN));
	}

	/** The chain of the same codecs for another fill value. */
	withFill(fillValue: unknown): Chain {
		const [dataType, codecs, own] = this.#source;
		return Object.is(fillValue, own) ? this : new Chain(dataType, codecs as CodecSpec[], fillValue);
	}

	toJSON(): CodecMetadata[] {
		return call(() => canonicalCodecs(this.#source[0], this.#source[1]));
	}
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
