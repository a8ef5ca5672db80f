/** The codecs without zarrita. */

import { isChunk } from "./arrays.ts";
import { type CodecSpec, Chain as CoreChain } from "./core/chain.ts";
import { isRecord } from "./core/snapshot.ts";
import { type ResolvedDescription, resolve } from "./describe.ts";
import { CodecError, reading } from "./errors.ts";
import { BYTES, isOurs, SHARDING } from "./names.ts";
import type {
	ArrayOf,
	Chunk,
	CodecMetadata,
	DataType,
	Direction,
	NumericArray,
	Scalar,
	ScalarOf,
	TypeSpelling,
} from "./types.ts";

export interface ChainOptions<D extends TypeSpelling = TypeSpelling> {
	dataType: D;
	/** The list from `zarr.json`. `bytes` and whatever follows it are ignored. */
	codecs: readonly (string | { name: string; configuration?: unknown })[];
	fillValue?: Scalar | string | null | undefined;
}

/** Converts a typed array, a chunk or a scalar, and returns the same form. */
interface Convert<To> {
	(scalar: Scalar): ScalarOf<To>;
	(array: NumericArray): ArrayOf<To>;
	<Out extends NumericArray>(array: NumericArray, out: Out): Out;
	(chunk: Chunk<unknown>): Chunk<ArrayOf<To>>;
	<Out extends NumericArray>(chunk: Chunk<unknown>, out: Out | Chunk<Out>): Chunk<Out>;
	(input: Scalar | NumericArray | Chunk<unknown>): ScalarOf<To> | ArrayOf<To> | Chunk<ArrayOf<To>>;
}

export interface Chain<D extends TypeSpelling = TypeSpelling> {
	readonly encode: Convert<string>;
	readonly decode: Convert<D>;
	readonly encodedDataType: DataType;
	readonly encodedFillValue: Scalar | undefined;
	/** What will be stored for anything that `describe` takes. Touches no data. */
	resolve(description: object): ResolvedDescription;
	toJSON(): CodecMetadata[];
}

const MAX_SHARD_DEPTH = 8;

function ownCodecs(list: unknown, depth = 0): CodecSpec[] {
	if (!Array.isArray(list) || depth > MAX_SHARD_DEPTH) {
		const message = `codecs must be the list from zarr.json, at most ${MAX_SHARD_DEPTH} shards deep`;
		throw new CodecError("invalid_config", message);
	}
	const specs: CodecSpec[] = [];
	for (const entry of list) {
		const spec: Record<string, unknown> = isRecord(entry) ? entry : { name: entry };
		const { name, configuration } = spec;
		if (name === BYTES) break;
		if (name === SHARDING) {
			return specs.concat(ownCodecs(isRecord(configuration) && configuration.codecs, depth + 1));
		}
		if (typeof name !== "string") {
			throw new CodecError("invalid_config", "a codec must be a name, or { name, configuration }");
		}
		if (!isOurs(name)) {
			const codec = name.slice(0, 100);
			const message = `a chain cannot run the codec "${codec}"; open the array with zarrita`;
			throw new CodecError("invalid_config", message, { codec });
		}
		specs.push({ ...spec, name });
	}
	return specs;
}

function convert(chain: CoreChain, direction: Direction, input: unknown, out: unknown) {
	if (typeof input === "number" || typeof input === "bigint") {
		if (out === undefined) return chain.scalar(direction, input);
		throw new CodecError("invalid_input", "a scalar has no use for out; pass an array");
	}
	if (isChunk(input)) return chain.chunk(direction, input, isChunk(out) ? out.data : out);
	return chain.array(direction, input, out);
}

/** Compiles a list of codecs into one pass each way. */
export function createChain<D extends TypeSpelling>(options: ChainOptions<D>): Chain<D> {
	const chain = reading(
		"createChain's { dataType, codecs }",
		"invalid_config",
		() => new CoreChain(options.dataType, ownCodecs(options.codecs), options.fillValue),
	);
	const towards = (direction: Direction) => (input: unknown, out?: unknown) =>
		reading("the input", "invalid_input", () => convert(chain, direction, input, out));
	return {
		encode: towards("encode") as Convert<string>,
		decode: towards("decode") as Convert<D>,
		encodedDataType: chain.summary.encoded.name,
		encodedFillValue: chain.summary.encodedFill,
		resolve: (description) => resolve(chain, description),
		toJSON: () => chain.toJSON(),
	};
}
