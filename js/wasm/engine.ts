/** The one wasm instance, made on first use, and the errors that come out of it. */

import { CodecError } from "../base/errors.ts";
import type { Scalar } from "../base/types.ts";
import binary from "../generated/binary.ts";
import { addPart, blockAddress, blockBytes, initSync } from "../generated/core.js";
import { readFailure } from "./boundary.ts";
import { type Inlined, inlinedBytes } from "./inlined.ts";

interface Blocks {
	input: Uint8Array;
	output: Uint8Array;
}

let memory: WebAssembly.Memory | undefined;
let views: Blocks | undefined;

function unavailable(cause: unknown): CodecError {
	return new CodecError(
		"wasm_unavailable",
		"WebAssembly could not be started. It needs SIMD, which Node 20 and current browsers " +
			"have. Under a content security policy, add 'wasm-unsafe-eval' to " +
			"script-src. Where compiling is forbidden, pass the compiled " +
			`"zarr-scale-offset/wasm" to init(module). The engine said: ${cause}`,
		{ cause },
	);
}

function start(module?: object): WebAssembly.Memory {
	try {
		memory ??= initSync({ module: module ?? new WebAssembly.Module(inlinedBytes(binary)) }).memory;
		return memory;
	} catch (cause) {
		throw unavailable(cause);
	}
}

/**
 * Compiles ahead of time, off the main thread. Optional: the first use compiles otherwise.
 *
 * @param module A `WebAssembly.Module` of `zarr-scale-offset/wasm`, where compiling is forbidden.
 */
export async function init(module?: object): Promise<void> {
	if (module !== undefined) {
		// Another module must not get as far as the bindings, which would keep it.
		const isOurs =
			module instanceof WebAssembly.Module &&
			WebAssembly.Module.exports(module).some(({ name }) => name === "blockAddress");
		if (!isOurs) {
			const message = 'init takes the WebAssembly.Module of "zarr-scale-offset/wasm", or nothing';
			throw new CodecError("invalid_input", message);
		}
		start(module);
	} else if (!memory) {
		const compile = async () => WebAssembly.compile(inlinedBytes(binary));
		start(await compile().catch((cause) => Promise.reject(unavailable(cause))));
	}
}

/** Views of the two fixed blocks. Any call into wasm may grow its memory and detach them. */
export function blocks(): Blocks {
	if (!views?.input.length) {
		const { buffer } = start();
		const [address, size] = [blockAddress(), blockBytes()];
		views = {
			input: new Uint8Array(buffer, address, size),
			output: new Uint8Array(buffer, address + size, size),
		};
	}
	return views;
}

/** Says which element a failure's index means, and what was being done to it. */
export type Locate = (index: number) => { verb: string; index: number; value: Scalar | undefined };

/** Calls into wasm, starting it if need be, and turns its failures into `CodecError`s. */
export function call<T>(enter: () => T, locate?: Locate): T {
	start();
	try {
		return enter();
	} catch (thrown) {
		if (thrown instanceof Error) throw thrown;
		const { code, message, codec, index } = readFailure(thrown);
		const element = index === undefined ? undefined : locate?.(index);
		const where = element
			? `cannot ${element.verb} ${element.value} at index ${element.index}: `
			: "";
		throw new CodecError(code, `${codec ? `${codec}: ` : ""}${where}${message}`, {
			codec,
			...element,
		});
	}
}

/** Adds the part of the core that has this export, and that a bundler can drop. */
export function joinPart(name: string, part: Inlined): void {
	call(() => addPart(name, () => new WebAssembly.Module(inlinedBytes(part))));
}
