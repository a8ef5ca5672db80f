/** The names of codecs in metadata. */

export const SCALE_OFFSET = "scale_offset";
export const CAST_VALUE = "cast_value";
export const LEGACY = "numcodecs.fixedscaleoffset";
/** CF unpacking, as Rust knows it. */
export const CF = "cf";
export const BYTES = "bytes";
export const SHARDING = "sharding_indexed";

/** Marks the names that only the store wrapper hands out, and that never reach a store. */
export const PRIVATE = "zarr-scale-offset.";
/** Ids of v2 filters. zarrita looks them up with `numcodecs.` in front, configuration intact. */
export const LEGACY_FILTER = `${PRIVATE}fixedscaleoffset`;
export const CF_FILTER = `${PRIVATE}cf`;

/** Far more than any real pipeline has. It keeps searches through one short. */
export const MAX_CODECS = 64;

export function isOurs(name: unknown): boolean {
	return name === SCALE_OFFSET || name === CAST_VALUE || name === LEGACY;
}
