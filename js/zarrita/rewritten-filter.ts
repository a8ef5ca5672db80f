/**
 * zarrita turns the v2 `fixedscaleoffset` filter into `scale_offset` and `cast_value` before it
 * looks in the registry. Their arithmetic differs, so the rewritten chain must be recognised.
 */

import type { CodecSpec } from "../base/types.ts";
import { settingsOf } from "../codecs/codec.ts";
import { BYTES, CAST_VALUE, NUMCODECS, SCALE_OFFSET, TRANSPOSE } from "../codecs/names.ts";
import { ElementChain } from "../wasm/chain.ts";
import type { CodecMeta } from "./codecs.ts";

/** zarr-python would leave the default rounding out. */
function isFilterCast(codec: CodecSpec | undefined): boolean {
	const { rounding, out_of_range, data_type, ...others } = settingsOf(codec);
	return (
		codec?.name === CAST_VALUE &&
		rounding === "nearest-even" &&
		out_of_range === "wrap" &&
		typeof data_type === "string" &&
		Object.keys(others).length === 0
	);
}

/** The filter that the codec at `position` came from. Without a cast, it has no `astype`. */
export function rewrittenFilter(
	codecs: readonly CodecSpec[],
	position: number,
): { scale: number; offset: number; astype?: unknown } | undefined {
	const { scale, offset, ...others } = settingsOf(codecs[position]);
	if (codecs[position]?.name !== SCALE_OFFSET || Object.keys(others).length > 0) return undefined;
	if (typeof scale !== "number" || typeof offset !== "number") return undefined;
	if (codecs.some((codec) => codec?.name === CAST_VALUE && !isFilterCast(codec))) return undefined;

	// For v2, zarrita adds a `bytes` codec only to say "big-endian".
	const bytes = codecs.find((codec) => codec?.name === BYTES);
	const next = codecs[position + 1];
	if (!isFilterCast(next)) return bytes ? undefined : { scale, offset };
	if (bytes && settingsOf(bytes).endian !== "big") return undefined;
	return { scale, offset, astype: settingsOf(next).data_type };
}

/**
 * Whether zarrita could have made this list from `.zarray`. It puts `numcodecs.` before every id,
 * and adds a `bytes` codec only to say "big-endian".
 */
export function mayBeV2(codecs: readonly CodecSpec[]): boolean {
	return codecs.every(
		(codec) =>
			String(codec?.name).startsWith(NUMCODECS) ||
			[TRANSPOSE, SCALE_OFFSET, CAST_VALUE].includes(codec?.name) ||
			(codec?.name === BYTES && settingsOf(codec).endian === "big"),
	);
}

/** Whether the registry's entries would take part of a v3 list for the filter. */
export function looksRewritten(codecs: readonly CodecSpec[]): boolean {
	return codecs.some((_, position) => rewrittenFilter(codecs, position));
}

/**
 * A big-endian filter without a cast looks just like a v3 `scale_offset`. It is known for the
 * filter only where it could not be one: its fill value or a parameter does not fit its integers.
 * At 64 bits that proves nothing, because zarrita may have rounded them.
 */
export function bigEndianFilter(
	{ codecs = [], dataType, fillValue }: CodecMeta,
	position: number,
): ReturnType<typeof rewrittenFilter> {
	if (position !== 0 || codecs[1]?.name !== BYTES || settingsOf(codecs[1]).endian !== "big") return;
	if (!/int(16|32)$/.test(dataType)) return;
	const alone = codecs.slice(0, 1);
	try {
		new ElementChain(dataType, alone, fillValue);
	} catch {
		return rewrittenFilter(alone, 0);
	}
}
