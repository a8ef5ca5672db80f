// Must compile under `strict`, without a cast.

import FileSystemStore from "@zarrita/storage/fs";
import {
	CastValue,
	CodecError,
	createChain,
	createPool,
	describe,
	FixedScaleOffset,
	init,
	type Pool,
	packingOf,
	planPacking,
	type ReadOptions,
	read,
	recycle,
	register,
	ScaleOffset,
	withScaleOffset,
	wrapFetch,
	write,
} from "zarr-scale-offset";
import module from "zarr-scale-offset/wasm";
import "zarr-scale-offset/worker";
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
const got: Float32Array = (await zarr.get(onDisk)).data;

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

await init(module);
register(zarr.registry, { compressors: false });
zarr.registry.set("scale_offset", async () => ScaleOffset);
zarr.registry.set("cast_value", () => CastValue);
zarr.registry.set("numcodecs.fixedscaleoffset", () => FixedScaleOffset);
CastValue.fromConfig({}, { dataType: "int8" }).encode(await zarr.get(onDisk)).shape;

const pool: Pool = createPool(() => new Worker("worker.js", { type: "module" }), 2);
withScaleOffset(remote, { cf: { nanFill: true, maskFillValue: true }, pool });
globalThis.fetch = wrapFetch(globalThis.fetch, new URL("https://example.org"), { cf: true });
new zarr.FetchStore("https://example.org", { fetch: wrapFetch(fetch, "https://example.org") });
// @ts-expect-error It sees only requests.
wrapFetch(fetch, "https://example.org", { pool });

const { signal } = new AbortController();
(await read(onDisk)).data satisfies Float32Array;
(await read(onDisk, [0])) satisfies number;
(await read(onDisk, [0], { pool, signal, onProgress: ({ done }) => done + 1 })) satisfies number;
(await read(onDisk, [0], { stats: true })).stats.max satisfies number;
(await read(array, [0, null], { dataType: "float64" })).data satisfies Float64Array;
(await read(array, [zarr.slice(2)], { dataType: "float16" })).data satisfies Uint16Array;
(await read(array, [0], { dataType: "float32" })) satisfies number;
(await read(array, null, { out: values })).data satisfies Float32Array;
(await read(array, [0], { out: { data: values, shape: [], stride: [] } }))
	.data satisfies Float32Array;
// @ts-expect-error The codes may be of any type.
(await read(onDisk, null, { dataType: "stored" })).data satisfies Float32Array;
// @ts-expect-error There is no such option.
await read(onDisk, null, { dataType: "int16" });
// @ts-expect-error It was not asked for.
(await read(onDisk)).stats.min;
declare const anyOptions: ReadOptions;
// @ts-expect-error They may ask for another type.
(await read(onDisk, null, anyOptions)).data satisfies Float32Array;
// @ts-expect-error They may ask for a chunk.
(await read(onDisk, [0], anyOptions)) satisfies number | bigint;

await write(onDisk, null, values, { signal, onProgress: ({ total }) => total + 1 });
await write(array, [0, zarr.slice(2)], await zarr.get(array, [1, null]));
await write(array, [0], 1n);
(await packingOf(array))?.scale satisfies number | undefined;
const cf = planPacking(values, { maxError: 0.1, prefer: "size", convention: "cf" });
await zarr.create(new Map(), { ...cf, shape, chunkShape: shape });

const codeOf = (error: unknown) => (error instanceof CodecError ? error.code : undefined);

export { bytes, codeOf, decoded, got, inChunk, long, paths, restore, scalar, wrong };
