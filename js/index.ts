export type { Signal } from "./base/abort.ts";
export { CodecError, type ErrorCode } from "./base/errors.ts";
export { recycle } from "./base/recycle.ts";
export type {
	ArrayOf,
	Chunk,
	CodecMetadata,
	CodecSpec,
	DataType,
	NumericArray,
	Scalar,
	ScalarOf,
	Stats,
	TypeSpelling,
} from "./base/types.ts";
export type { Registry } from "./codecs/registries.ts";
export { type Chain, type ChainOptions, type Convert, createChain } from "./create-chain.ts";
export { type Cache, type CacheOptions, createCache } from "./io/cache.ts";
export type { CallOptions } from "./io/call.ts";
export type { CopyOptions } from "./io/copy.ts";
export type { ArrayVariable } from "./io/handle.ts";
export type { ChunkResult, ReadOptions, ReadResult } from "./io/read-types.ts";
export type { WriteOptions, WriteValue } from "./io/write.ts";
export { copy } from "./lent.ts";
export {
	type DescribeOptions,
	type Description,
	describe,
	isScalar,
	type ResolvedDescription,
} from "./metadata/describe.ts";
export type { CfOptions } from "./metadata/types.ts";
export type { StoredPacking } from "./pipeline/packing.ts";
export type { IndexList, ListSelection, Selection, Slice } from "./pipeline/selection.ts";
export {
	type CfPacking,
	type CfPackingGoal,
	type Packing,
	type PackingGoal,
	type PackingRange,
	planPacking,
} from "./plan-packing.ts";
export type { WorkerLike } from "./pool/member.ts";
export { createPool } from "./pool/pool.ts";
export type { Pool } from "./pool/service.ts";
export { init } from "./wasm/engine.ts";
export { CastValue, type CodecMeta, FixedScaleOffset, ScaleOffset } from "./zarrita/codecs.ts";
export type { ZarrArray } from "./zarrita/internals.ts";
export type { StoreOptions } from "./zarrita/options.ts";
export { packingOf } from "./zarrita/packing-of.ts";
export { read, readPoints, write } from "./zarrita/read-write.ts";
export { type RegisterOptions, register } from "./zarrita/register.ts";
export { wrapFetch } from "./zarrita/wrap-fetch.ts";
export { type ReadableStore, type ScaleOffsetStore, withScaleOffset } from "./zarrita/wrapper.ts";
