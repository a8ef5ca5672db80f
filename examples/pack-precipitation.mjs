// Packs a real grid into a folder through zarrita, reads it back, and times the reading.

import { rmSync } from "node:fs";
import FileSystemStore from "@zarrita/storage/fs";
import { planPacking, register } from "zarr-scale-offset";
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
	shape,
	chunkShape: shape,
	dtype: plan.dataType,
	codecs: plan.codecs,
	fillValue: plan.fillValue,
	attributes: { units: "mm", source: "NOAA CFSv2, annual precipitation for 2016" },
});
await zarr.set(array, null, precipitation);

const reopened = await zarr.open(folder, { kind: "array" });
if (!reopened.is("float32")) throw new Error(`The array came back as ${reopened.dtype}`);
const { data: back } = await zarr.get(reopened);
const largestError = data.reduce((most, x, i) => Math.max(most, Math.abs(x - back[i])), 0);

// Timed from memory, so that the disk does not hide the codecs.
const memory = new Map();
for (const key of /** @type {const} */ (["/zarr.json", "/c/0/0"]))
	memory.set(key, await folder.get(key));
async function openChunk() {
	const opened = await zarr.open(memory, { kind: "array" });
	const read = () => opened.getChunk([0, 0]);
	return { read, values: /** @type {Float32Array} */ ((await read()).data) };
}
const ours = await openChunk();
restore();
const theirs = await openChunk();
const time = await race({ ours: ours.read, theirs: theirs.read }, data.length, 11, 25);
const differing = back.filter((x, i) => x !== theirs.values[i]).length;

/** @param {number} number */
const count = (number) => number.toLocaleString("en");
console.log(`
NOAA CFSv2 precipitation for 2016, ${shape.join(" × ")} float32, written to ${FOLDER}

  stored size     ${count(memory.get("/c/0/0").length)} bytes as ${plan.storedType}, from ${count(data.byteLength)}
  largest error   ${largestError.toFixed(4)} mm (guaranteed: ${plan.maxError.toFixed(4)})
  decoding        ${time.ours.toFixed(2)} ns per value with WebAssembly SIMD
  zarrita's own   ${time.theirs.toFixed(2)} ns per value, ${(time.theirs / time.ours).toFixed(1)}× as long; ${count(differing)} of its ${count(data.length)} values differ
`);
if (!(largestError <= plan.maxError)) throw new Error("The guarantee did not hold");
