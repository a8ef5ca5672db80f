export { CodecError, type ErrorCode } from "./base/errors.ts";
export { recycle } from "./base/recycle.ts";
export type {
	ArrayOf,
	Chunk,
	CodecMetadata,
	DataType,
	NumericArray,
	Scalar,
	ScalarOf,
} from "./base/types.ts";
export { type Chain, type ChainOptions, createChain } from "./create-chain.ts";
export {
	type DescribeOptions,
	type Description,
	describe,
	isScalar,
	type ResolvedDescription,
} from "./describe.ts";
export { packingOf, type StoredPacking } from "./io/packing-of.ts";
export { read } from "./io/read.ts";
export type { ReadOptions, ReadResult } from "./io/read-types.ts";
export type { Selection } from "./io/selection.ts";
export type { TaskOptions as WriteOptions } from "./io/tasks.ts";
export type { Stats } from "./io/transfer.ts";
export { write } from "./io/write.ts";
export type { CfOptions } from "./layout/types.ts";
export {
	type Packing,
	type PackingGoal,
	type PackingRange,
	planPacking,
} from "./plan-packing.ts";
export { createPool, type Pool } from "./pool/pool.ts";
export { wrapFetch } from "./store/fetch.ts";
export type { StoreOptions } from "./store/options.ts";
export { type ScaleOffsetStore, withScaleOffset } from "./store/wrapper.ts";
export { init } from "./wasm/engine.ts";
export {
	CastValue,
	type CodecMeta,
	FixedScaleOffset,
	ScaleOffset,
} from "./zarrita/codecs.ts";
export { type RegisterOptions, register } from "./zarrita/register.ts";
