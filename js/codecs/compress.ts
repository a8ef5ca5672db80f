/** Drives one of our encoders. */

import { CodecError } from "../base/errors.ts";
import { loadModule, type ModuleName, TOO_LONG } from "../wasm/module.ts";
import { checkWholeElements } from "./codec.ts";

/** The module, the name of its function, and the numbers that stand for a configuration. */
export type Encoding = [module: ModuleName, name: string, ...settings: number[]];

/** The number in a configuration, or NaN if it is no whole number in this range. */
export function wholeIn(given: unknown, least: number, most: number): number {
	const isIn = Number.isInteger(given) && Number(given) >= least && Number(given) <= most;
	return isIn ? Number(given) : Number.NaN;
}

/** Undefined if the module cannot be loaded, or a setting is NaN. */
export async function compress(
	[module, name, ...settings]: Encoding,
	bytes: Uint8Array,
	shuffleSize = 0,
) {
	const encoder = !settings.some(Number.isNaN) && (await loadModule(module));
	if (!encoder) return undefined;
	const { length } = bytes;
	if (shuffleSize) checkWholeElements(length, shuffleSize, "shuffle");
	// Data that does not compress grows by less than this, but for a header on each tiny page.
	for (let room = length + (length >> 3) + 1024; ; room *= 2) {
		const result = encoder.withBuffer(length + room, (workspace) => {
			const { exports } = workspace;
			workspace.view(shuffleSize && length, length).set(bytes);
			if (shuffleSize) exports.shuffleBytes?.(length, 0, length, shuffleSize);
			const written = exports[name]?.(0, length, length, room, ...settings) as number;
			if (written >= 0) return workspace.view(length, written).slice();
			if (written === TOO_LONG) return undefined;
			throw new CodecError("invalid_config", `${name} could not compress the chunk`, {
				codec: name,
			});
		});
		if (result) return result;
	}
}
