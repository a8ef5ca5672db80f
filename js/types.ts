/** The types of values that cross the public interface. */

/** `Float16Array` where the user's TypeScript library declares it. */
export type MaybeFloat16Array = typeof globalThis extends {
	Float16Array: { prototype: infer Instance };
}
	? Instance
	: never;

interface Arrays {
	int2: Int8Array;
	int4: Int8Array;
	int8: Int8Array;
	int16: Int16Array;
	int32: Int32Array;
	int64: BigInt64Array;
	uint2: Uint8Array;
	uint4: Uint8Array;
	uint8: Uint8Array;
	uint16: Uint16Array;
	uint32: Uint32Array;
	uint64: BigUint64Array;
	float4_e2m1fn: Uint8Array;
	float6_e2m3fn: Uint8Array;
	float6_e3m2fn: Uint8Array;
	float8_e3m4: Uint8Array;
	float8_e4m3: Uint8Array;
	float8_e4m3b11fnuz: Uint8Array;
	float8_e4m3fnuz: Uint8Array;
	float8_e5m2: Uint8Array;
	float8_e5m2fnuz: Uint8Array;
	float8_e8m0fnu: Uint8Array;
	bfloat16: Uint16Array;
	float16: Uint16Array;
	float32: Float32Array;
	float64: Float64Array;
}

export type DataType = keyof Arrays;

/** A Zarr name, or a NumPy spelling such as `"<f4"`. */
export type TypeSpelling = DataType | (string & {});

export type NumericArray = Arrays[DataType] | MaybeFloat16Array;

export type Scalar = number | bigint;

/** The typed array that holds a data type. Floats narrower than 32 bits travel as bit patterns. */
export type ArrayOf<D> = D extends DataType ? Arrays[D] : NumericArray;

export type ScalarOf<D> = D extends "int64" | "uint64"
	? bigint
	: D extends DataType
		? number
		: Scalar;

export interface Chunk<Data = NumericArray> {
	data: Data;
	shape: number[];
	stride: number[];
}

/** One entry of `codecs` in `zarr.json`. */
export interface CodecMetadata {
	name: string;
	configuration?: Record<string, unknown>;
}

export type Direction = "encode" | "decode";
