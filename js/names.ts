/** The names of codecs in metadata. */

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

/** Filters that work on elements of a type. */
export const TYPED_FILTERS = ["astype", "quantize", "bitround", "delta"];
export const CHECKSUMS = ["crc32c", "fletcher32"] as const;
export const COMPRESSORS = ["blosc", "zstd", "zlib", "gzip", "lz4"] as const;
/** Codecs that take bytes and give bytes. */
export const BYTE_CODECS: string[] = ["shuffle", ...CHECKSUMS, ...COMPRESSORS];

/**
 * The one codec of corrected metadata, which never reaches a store. zarrita quotes the name of a
 * codec that it does not know, so the name says what to do.
 */
export const PRIVATE_CODEC = "zarr-scale-offset (call register(zarr.registry) first)";

/** A codec's name without `numcodecs.`: zarrita has both spellings. */
export function shortName(name: string): string {
	return name.startsWith(NUMCODECS) ? name.slice(NUMCODECS.length) : name;
}

export function isPackingCodec(name: unknown): boolean {
	return name === SCALE_OFFSET || name === CAST_VALUE || name === LEGACY;
}
