// Must compile under `strict`, without a cast.

import FileSystemStore from "@zarrita/storage/fs";
import {
	CodecError,
	createChain,
	describe,
	planPacking,
	recycle,
	register,
	withScaleOffset,
} from "zarr-scale-offset";
import * as zarr from "zarrita";

const restore: () => void = register(zarr.registry);

const remote = withScaleOffset(new zarr.FetchStore("https://example.org/a.zarr"), { cf: true });
const listed = await zarr.withConsolidatedMetadata(remote);
const paths: string[] = withScaleOffset(listed)
	.contents()
	.map(({ path }) => path);
const array = await zarr.open(zarr.root(listed).resolve("sst"), { kind: "array" });
const shape: number[] = describe(array).shape;
recycle((await array.getChunk([0])).data);

const values = Float32Array.of(1, 2);
const plan = planPacking(values, { maxError: 0.1 });
const options = {
	shape,
	chunkShape: shape,
	dtype: plan.dataType,
	codecs: plan.codecs,
	fillValue: plan.fillValue,
};
const inMemory = await zarr.create(withScaleOffset(new Map<string, Uint8Array>()), options);
const onDisk = await zarr.create(withScaleOffset(new FileSystemStore("a.zarr")), options);
await zarr.set(inMemory, null, { data: values, shape: [2], stride: [1] });
const read: Float32Array = (await zarr.get(onDisk)).data;

const chain = createChain({ dataType: "float32", codecs: plan.codecs });
const decoded: Float32Array = chain.decode(chain.encode(values));
const inChunk: Float32Array = chain.decode({
	data: Uint8Array.of(1),
	shape: [1],
	stride: [1],
}).data;
const scalar: number = chain.decode(1);
const long: bigint = createChain({ dataType: "int64", codecs: [] }).decode(1n);
const bytes: number = chain.resolve(array).byteLength;
// @ts-expect-error The result is a Float32Array.
const wrong: Float64Array = chain.decode(Uint8Array.of(1));

const spelled = planPacking({ dataType: "<f4", min: 0, max: 1 }, { storedType: "uint8" });
await zarr.create(new Map(), { ...options, dtype: spelled.dataType, codecs: chain.toJSON() });
new Blob([chain.decode(Uint8Array.of(1))]);
for (const either of [1, values]) describe(chain.encode(either));
describe(3, { scalarType: BigInt }) satisfies bigint;

const codeOf = (error: unknown) => (error instanceof CodecError ? error.code : undefined);

export { bytes, codeOf, decoded, inChunk, long, paths, read, restore, scalar, wrong };
