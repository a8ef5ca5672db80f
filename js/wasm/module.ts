/** The wasm modules of decoders and encoders, each loaded when it is first needed from `modules/`. */

import { CodecError } from "../base/errors.ts";
import { type Inlined, inlinedBytes } from "./inlined.ts";

/** Each takes offsets into the module's buffer, and returns the bytes written or a failure. */
type Exports = Record<string, (...numbers: number[]) => number> & {
	memory: { readonly buffer: ArrayBuffer };
	reserve(length: number): number;
};

/** What a function returns for a result that needs more than the room that it was given. */
export const TOO_LONG = -2;

/** Wasm memory never shrinks, so an instance that has grown past this is not kept. */
const KEPT_BYTES = 64 * 2 ** 20;

const IMPORTS = {
	lz4: () => import("../generated/lz4.ts"),
	zstd: () => import("../generated/zstd.ts"),
	deflate: () => import("../generated/deflate.ts"),
	pcodec: () => import("../generated/pcodec.ts"),
	"lz4-encoder": () => import("../generated/lz4-encoder.ts"),
	"zstd-encoder": () => import("../generated/zstd-encoder.ts"),
	"deflate-encoder": () => import("../generated/deflate-encoder.ts"),
	"pcodec-encoder": () => import("../generated/pcodec-encoder.ts"),
} satisfies Record<string, () => Promise<{ default: Inlined }>>;

export type ModuleName = keyof typeof IMPORTS;

/** An instance, with a view of its buffer. It serves one chunk, without a pause. */
export class Workspace {
	readonly #address: number;

	constructor(
		readonly exports: Exports,
		readonly length: number,
	) {
		this.#address = length < 2 ** 32 ? exports.reserve(length) >>> 0 : 0;
		if (this.#address === 0) {
			throw new CodecError("invalid_input", `there is no memory for a chunk of ${length} bytes`);
		}
	}

	/** Any call into wasm may grow its memory, and detach an earlier view. */
	view(start: number, length: number): Uint8Array {
		return new Uint8Array(this.exports.memory.buffer, this.#address + start, length);
	}
}

export class CodecModule {
	#kept: Exports | undefined;

	/** @param module A `WebAssembly.Module`, a type that users without the DOM's do not have. */
	constructor(readonly module: object) {
		// Under a strict policy WebKit compiles, and refuses only this.
		this.#kept = this.#instantiate();
	}

	#instantiate(): Exports {
		return new WebAssembly.Instance(this.module).exports as unknown as Exports;
	}

	/** Runs `work` with a buffer of `length` bytes. A view of it holds until the next call. */
	withBuffer<Result>(length: number, work: (workspace: Workspace) => Result): Result {
		const exports = this.#kept ?? this.#instantiate();
		// Should a library trap, its instance is gone, and the next chunk gets a sound one.
		this.#kept = undefined;
		let isSound = true;
		try {
			return work(new Workspace(exports, length));
		} catch (error) {
			isSound = error instanceof CodecError;
			throw error;
		} finally {
			if (isSound && exports.memory.buffer.byteLength <= KEPT_BYTES) this.#kept = exports;
		}
	}
}

const loaded: Partial<Record<ModuleName, Promise<CodecModule | undefined>>> = {};

/** Resolves to undefined where the module cannot be fetched or compiled. */
export function loadModule(name: ModuleName): Promise<CodecModule | undefined> {
	loaded[name] ??= IMPORTS[name]()
		.then(
			async ({ default: inlined }) =>
				new CodecModule(await WebAssembly.compile(inlinedBytes(inlined))),
		)
		.catch(() => undefined);
	return loaded[name];
}
