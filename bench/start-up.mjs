// Prints the milliseconds from importing the package to its first decoded 512² chunk.

import * as zarr from "zarrita";
import { HEADLINE, WORKLOADS } from "./workloads.mjs";

const shape = [512, 512];
const codecs = [...(WORKLOADS[HEADLINE].codecs ?? []), { name: "bytes", configuration: {} }];
const store = new Map([["/c/0/0", new Uint8Array(2 * 512 * 512)]]);
const layout = { shape, chunkShape: shape, fillValue: Number.NaN, codecs };
const array = await zarr.create(store, { ...layout, dtype: "float32" });

const start = performance.now();
const { register } = await import("zarr-scale-offset");
register(zarr.registry);
await array.getChunk([0, 0]);
console.log(performance.now() - start);
