// Bundles the page, and writes the Zarr store that it opens on.

import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import FileSystemStore from "@zarrita/storage/fs";
import { build } from "esbuild";
import { planPacking, register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { precipitation } from "../examples/precipitation.mjs";
import { root } from "../scripts/process.mjs";

/** @param {string} folder */
async function writeSample(folder) {
	const store = new FileSystemStore(folder);
	const { dataType, codecs, fillValue } = planPacking(precipitation.data, { storedType: "uint16" });
	const restore = register(zarr.registry);
	const array = await zarr.create(store, {
		shape: precipitation.shape,
		chunkShape: [84, 180],
		dtype: dataType,
		codecs: [...codecs, { name: "zstd", configuration: { level: 3, checksum: false } }],
		fillValue,
		dimensionNames: ["latitude", "longitude"],
		attributes: {
			long_name: "Annual precipitation, 2016",
			units: "mm",
			source: "NOAA Climate Forecast System Version 2 (public domain), from vega-datasets",
		},
	});
	await zarr.set(array, null, precipitation);
	restore();
}

/** @param {string} folder */
export async function buildDemo(folder) {
	/** @param {string} name */
	const source = (name) => join(root, "www", name);
	rmSync(folder, { recursive: true, force: true });
	await build({
		entryPoints: {
			main: source("src/main.ts"),
			"race-worker": source("src/race-worker.ts"),
			style: source("style.css"),
		},
		outdir: folder,
		bundle: true,
		splitting: true,
		minify: true,
		format: "esm",
		logLevel: "warning",
	});
	copyFileSync(source("index.html"), join(folder, "index.html"));
	await writeSample(join(folder, "precipitation.zarr"));
}
