export { init } from "./core/engine.ts";
export { recycle } from "./core/recycle.ts";
export { type Chain, type ChainOptions, createChain } from "./create-chain.ts";
export {
	type DescribeOptions,
	type Description,
	describe,
	isScalar,
	type ResolvedDescription,
} from "./describe.ts";
export { CodecError, type ErrorCode } from "./errors.ts";
export {
	type Packing,
	type PackingGoal,
	type PackingRange,
	planPacking,
} from "./plan-packing.ts";
export {
	type CfOptions,
	type ScaleOffsetStore,
	type StoreOptions,
	withScaleOffset,
} from "./store/wrapper.ts";
export type {
	ArrayOf,
	Chunk,
	CodecMetadata,
	DataType,
	NumericArray,
	Scalar,
	ScalarOf,
} from "./types.ts";
export {
	CastValue,
	type CodecMeta,
	FixedScaleOffset,
	ScaleOffset,
} from "./zarrita/codecs.ts";
export { register } from "./zarrita/register.ts";
