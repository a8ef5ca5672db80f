/** The names of codecs that other modules have rules about. */

export const SCALE_OFFSET = "scale_offset";
export const CAST_VALUE = "cast_value";
export const LEGACY = "numcodecs.fixedscaleoffset";
export const BYTES = "bytes";
export const TRANSPOSE = "transpose";
export const SHARDING = "sharding_indexed";

/** Known only to Rust: CF unpacking, and going between the caller's type and the array's. */
export const CF = "cf";
export const CONVERT = "convert";

/** What zarrita puts before the id of a v2 filter, and zarr-python before its name in v3. */
export const NUMCODECS = "numcodecs.";

/** A codec's name without `numcodecs.`: zarrita has both spellings. */
export function shortName(name: string): string {
	return name.startsWith(NUMCODECS) ? name.slice(NUMCODECS.length) : name;
}

export function isPackingCodec(name: unknown): boolean {
	return name === SCALE_OFFSET || name === CAST_VALUE || name === LEGACY;
}
