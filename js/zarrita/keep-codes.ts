/**
 * A partial `zarr.set` unpacks a chunk, edits it and packs it again. Where unpacking rounds, or
 * several codes mean NaN, that would change cells which it did not write. The private codec does
 * not know the chunk's key and the wrapper's `set` does not know the values, so the codec leaves
 * a note on the bytes, and `set` hands it what is stored.
 */

import { aligned, bytesOf, constructorOf } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import type { NumericArray } from "../base/types.ts";
import { chainOf } from "../io/chains.ts";
import { type Bytes, chunkIn } from "../io/objects.ts";
import { lanesOf } from "../io/window.ts";
import type { Layout } from "../layout/types.ts";
import { CF } from "../names.ts";
import { checkLength, decodeStages, encodeStages } from "../stages/run.ts";
import { registeredFallbacks } from "./registration.ts";

const NOTE = Symbol("values");

interface Note {
	layout: Layout;
	values: NumericArray;
	codes: NumericArray;
}

export function mayChangeCodes(layout: Layout): boolean {
	if (layout.elementCodecs[0]?.name !== CF) return false;
	const chain = chainOf(layout);
	return chain.summary.mayDrift || chain.packing().missing.length > 1;
}

export function withNote(bytes: Uint8Array, note: Note): Uint8Array {
	return Object.defineProperty(bytes, NOTE, { value: note });
}

/** The bytes to store: each cell whose value is what it was has the code that it had. */
export async function keepingCodes(bytes: Uint8Array, readStored: () => Promise<Bytes>) {
	const note = (bytes as { [NOTE]?: Note })?.[NOTE];
	const stored = note && chunkIn(await readStored());
	if (!note) return bytes;
	const { layout, values, codes } = note;
	const chain = chainOf(layout);
	const [valueSize, codeSize] = [sizeOf(layout.dataType), sizeOf(layout.storedType)];
	const codeBytes = bytesOf(codes, "the chunk").slice();

	function restore(storedCodes: Uint8Array): void {
		checkLength(storedCodes, codes.length, codeSize);
		const before = chain.array(
			"decode",
			aligned(constructorOf(chain.summary.encoded), storedCodes),
		);
		const [was, is] = [before, values].map((each) =>
			lanesOf(bytesOf(each, "the chunk"), valueSize),
		);
		const [from, to] = [lanesOf(storedCodes, codeSize), lanesOf(codeBytes, codeSize)];
		for (let at = 0; at < to.length; at++) if (was?.[at] === is?.[at]) to[at] = from[at] as number;
	}
	const fallbacks = registeredFallbacks();
	try {
		if (stored) await decodeStages(layout.stages, stored, { fallbacks, use: restore });
	} catch (error) {
		// A partial write has read this chunk already, so one that cannot be read is wholly replaced.
		if (!(error instanceof CodecError)) throw error;
	}
	return encodeStages(layout.stages, codeBytes, fallbacks);
}
