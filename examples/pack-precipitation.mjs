// Packs a real grid into a compressed store on disk, reads it back, and times the reading.

import { rmSync } from "node:fs";
import FileSystemStore from "@zarrita/storage/fs";
import { createChain, planPacking, read, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { race } from "../bench/race.mjs";
import { precipitation } from "./precipitation.mjs";

const FOLDER = "out/precipitation.zarr";
const { data, shape } = precipitation;
const restore = register(zarr.registry);

const plan = planPacking(data, { maxError: 0.25 });
rmSync(FOLDER, { recursive: true, force: true });
const folder = new FileSystemStore(FOLDER);
const array = await zarr.create(folder, {
	...plan,
	shape,
	chunkShape: shape,
	codecs: [...plan.codecs, { name: "zstd", configuration: { level: 3, checksum: false } }],
	attributes: { units: "mm", source: "NOAA CFSv2, annual precipitation for 2016" },
});
await write(array, null, data);

const back = new Float32Array(data.length);
await read(await zarr.open(folder, { kind: "array" }), null, { out: back });
const largestError = data.reduce((most, x, i) => Math.max(most, Math.abs(x - back[i])), 0);

// Timed from memory, so that the disk does not hide the codecs.
const memory = new Map();
for (const key of /** @type {const} */ (["/zarr.json", "/c/0/0"]))
	memory.set(key, await folder.get(key));
const inMemory = await zarr.open(memory, { kind: "array" });
restore();
const { data: theirValues } = await zarr.get(inMemory);
const contenders = {
	ours: () => read(inMemory, null, { out: back }),
	theirs: () => zarr.get(inMemory),
};
const time = await race(contenders, data.length, 11, 25);
const differing = Array.from(theirValues).filter((x, i) => x !== back[i]).length;

/** @param {number} number */
const count = (number) => number.toLocaleString("en");
const packed = createChain(plan).resolve(array).byteLength;
console.log(`
NOAA CFSv2 precipitation for 2016, ${shape.join(" × ")} float32, written to ${FOLDER}

  packed size     ${count(packed)} bytes as ${plan.storedType}, from ${count(data.byteLength)}
  stored size     ${count(memory.get("/c/0/0").length)} bytes with zstd
  largest error   ${largestError.toFixed(4)} mm (guaranteed: ${plan.maxError.toFixed(4)})
  reading         ${time.ours.toFixed(2)} ns per value with this package's decoder and kernels
  zarrita's own   ${time.theirs.toFixed(2)} ns per value, ${(time.theirs / time.ours).toFixed(1)}× as long; ${count(differing)} of its ${count(data.length)} values differ
`);
if (!(largestError <= plan.maxError)) throw new Error("The guarantee did not hold");
