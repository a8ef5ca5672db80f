// The cookbook's recipes, in the real viewers and a real browser, on stores that xarray wrote.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { skip } from "../support/chromium.mjs";
import { recipe } from "../support/samples.mjs";
import { createSite } from "./site.mjs";
import { RAINFALL, valuesOf } from "./stores.mjs";

const site = await createSite("viewers");
after(site.close);

/** The middle of each area of generate.py's grid, as a row and a column. */
const CELLS = {
	"a dry shard": [4, 4],
	"a dry chunk in a wet shard": [4, 20],
	"dry cells in a wet chunk": [20, 4],
	"a chunk that is all missing": [28, 28],
	"missing cells in a wet chunk": [20, 12],
	"light rain": [4, 29],
	"heavy rain": [28, 5],
};
const placeOf = ([row, column]) => [column * 0.5 - 7.75, 7.75 - row * 0.5];
const PLACES = Object.values(CELLS).map(placeOf);

/** The recipes' ramp runs from blue to red, over a green page. */
const colourOf = (value) =>
	Number.isNaN(value) ? [0, 255, 0] : [value * 2.55, 0, 255 - value * 2.55];

/** Runs a recipe, then `probe`, which sets `globalThis.shown` once the map has been drawn. */
const build = (code, probe, workers) =>
	site.build(
		`const url = location.search.slice(1);\n${code}\nconst places = ${JSON.stringify(PLACES)};\n${probe}`,
		workers,
	);

/** Resolves to what the probe found, and the colour on the screen at each place. */
const look = (store) =>
	site.visit(site.urlOf(store), async (page) => {
		await page.waitForFunction("globalThis.shown");
		const screen = (await page.screenshot()).toString("base64");
		return page.evaluate(async (png) => {
			const image = await createImageBitmap(await (await fetch(`data:;base64,${png}`)).blob());
			const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
			context.drawImage(image, 0, 0);
			const colourAt = ([x, y]) => [...context.getImageData(x, y, 1, 1).data.slice(0, 3)];
			return { ...globalThis.shown, colours: globalThis.shown.pixels.map(colourAt) };
		}, screen);
	});

function assertColours(store, colours) {
	for (const [at, [area, [row, column]]] of Object.entries(CELLS).entries()) {
		const wanted = colourOf(valuesOf(store)[row * 32 + column]);
		const isClose = wanted.every((channel, i) => Math.abs(channel - colours[at][i]) <= 6);
		assert.ok(isClose, `${area} is ${colours[at]}, and should be ${wanted}`);
	}
}

test("the stores hold zeros, gaps and omitted chunks where the tests look", () => {
	const kinds = Object.values(CELLS).map(([row, column]) =>
		Math.sign(valuesOf("v3")[row * 32 + column]),
	);
	assert.deepEqual(kinds, [0, 0, 0, Number.NaN, Number.NaN, 1, 1]);
});

const OPENLAYERS = recipe("Show a store in OpenLayers").code;
const OPENLAYERS_PROBE = `
	await source.ready();
	// One cell of the grid is ten pixels.
	const { default: View } = await import("ol/View.js");
	map.getControls().clear();
	await source.getView();
	map.setView(new View({ projection: "EPSG:4326", center: [0, 0], resolution: 0.05 }));
	const isDrawn = () => layer.getData([160, 160]);
	do {
		map.render();
		await new Promise((resolve) => map.once("rendercomplete", resolve));
	} while (!isDrawn());
	const cells = Array.from({ length: 32 * 32 }, (_, at) =>
		layer.getData([(at % 32) * 10 + 5, Math.floor(at / 32) * 10 + 5]));
	globalThis.shown = {
		values: cells.map(([value, alpha]) => (alpha ? value : NaN)),
		pixels: places.map((place) => map.getPixelFromCoordinate(place)),
	};`;

test("OpenLayers", { skip }, async (t) => {
	await build(OPENLAYERS, OPENLAYERS_PROBE);
	for (const store of RAINFALL) {
		await t.test(`shows ${store}`, async () => {
			const { values, colours } = await look(store);
			assert.deepEqual(values, Array.from(valuesOf(store), Math.fround));
			assertColours(store, colours);
		});
	}
	await t.test("hides true zeros without nanFill, which is why the recipe has it", async () => {
		await build(OPENLAYERS.replace("{ nanFill: true }", "true"), OPENLAYERS_PROBE);
		assert.deepEqual((await look("v3")).colours[0], colourOf(Number.NaN));
	});
});

const ZARR_LAYER = recipe("Show a store in zarr-layer").code;
const ZARR_LAYER_PROBE = `
	const { promise: loaded, resolve, reject } = Promise.withResolvers();
	let hasAsked = false;
	globalThis.onLoading = ({ loading, chunks, error }) => {
		hasAsked ||= chunks;
		if (error) reject(error);
		if (hasAsked && !loading) resolve();
	};
	await loaded;
	map.triggerRepaint();
	await map.once("idle");
	const query = async (coordinates) => (await layer.queryData({ type: "Point", coordinates })).rain;
	globalThis.shown = {
		values: await Promise.all(places.map(query)),
		pixels: places.map((place) => map.project(place)).map(({ x, y }) => [x, y]),
		decoded: globalThis.decoded,
	};`;

/** The layer takes its listener only as an option. */
const listening = (code) =>
	code.replace("store,", "store, onLoadingStateChange: (state) => globalThis.onLoading(state),");

async function assertZarrLayerShows(store) {
	const shown = await look(store);
	const wanted = Object.values(CELLS).map(([row, column]) => valuesOf(store)[row * 32 + column]);
	// A query gives float32, and leaves a missing cell out.
	assert.deepEqual(
		shown.values,
		wanted.map((value) => (Number.isNaN(value) ? [] : [Math.fround(value)])),
	);
	assertColours(store, shown.colours);
	return shown;
}

test("zarr-layer", { skip }, async (t) => {
	await build(listening(ZARR_LAYER), ZARR_LAYER_PROBE);
	for (const store of RAINFALL) await t.test(`shows ${store}`, () => assertZarrLayerShows(store));

	await t.test("decodes in the wrapper's pool", async () => {
		writeFileSync(join(site.folder, "worker.js"), recipe("Decode in workers").code);
		const pool = `import { createPool } from "zarr-scale-offset";
			globalThis.decoded = 0;
			const onmessage = ({ data }) => data.outcome?.buffers && globalThis.decoded++;
			const pool = createPool(() => Object.assign(new Worker("worker.js"), { onmessage }));`;
		const code = pool + listening(ZARR_LAYER).replace("{ cf:", "{ pool, cf:");
		await build(code, ZARR_LAYER_PROBE, ["worker.js"]);
		assert.ok((await assertZarrLayerShows("v3-sharded")).decoded > 0);
	});

	await t.test("hides true zeros without nanFill, which is why the recipe has it", async () => {
		await build(listening(ZARR_LAYER).replace("{ nanFill: true }", "true"), ZARR_LAYER_PROBE);
		assert.deepEqual((await look("v3")).colours[0], colourOf(Number.NaN));
	});
});
