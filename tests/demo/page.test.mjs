// The demo page in real Chromium, served from under a path.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { rgb } from "d3-color";
import { interpolateViridis } from "d3-scale-chromatic";
import { precipitation } from "../../examples/precipitation.mjs";
import { root } from "../../scripts/process.mjs";
import { serve } from "../../scripts/serve.mjs";
import { buildDemo } from "../../www/build.mjs";
import { launch, skip } from "../support/chromium.mjs";
import { fromBase64, STORES, storeOf, writeStore } from "../support/fixtures.mjs";
import { bytesOf, fromBytes, toBytes, v2Store, v3Store } from "../support/helpers.mjs";

const folder = mkdtempSync(join(tmpdir(), "demo-"));
await buildDemo(join(folder, "under", "a", "path"));

const MARKUP = '<img src=x onerror="document.title=1">';
const packedV2 = (shape, chunks, attributes) =>
	v2Store(
		new Int16Array(0),
		{ dtype: "<i2", shape, chunks, fill_value: -1 },
		{ scale_factor: 0.5, ...attributes },
	);
const GROUP = toBytes({ zarr_format: 2 });
const under = (name, store) => [...store].map(([key, bytes]) => [`/${name}${key}`, bytes]);
const OWN = {
	cf: storeOf(STORES["CF, int16 by xarray, v2"]),
	sharded: storeOf(STORES["outside a shard"]),
	legacy: storeOf(STORES["v2 filter, big-endian astype"]),
	omitted: storeOf(STORES["omitted chunks, clamped"]),
	cube: packedV2([2, 1, 2], [1, 1, 2]).set("/1.0.0", bytesOf(Int16Array.of(7, 9))),
	large: packedV2([3000, 3000], [500, 500]).set("/3.0", bytesOf(new Int16Array(500 * 500).fill(8))),
	markup: packedV2([2, 2], [2, 2], { long_name: MARKUP, units: MARKUP, source: MARKUP }),
	line: v3Store(Float32Array.of(1)),
	flags: v3Store(Uint8Array.of(1), { data_type: "bool", fill_value: false }),
	unlisted: [
		["/.zgroup", GROUP],
		...under("a", packedV2([2, 2], [2, 2])),
		...under("b", packedV2([3, 5], [3, 5])),
	],
};
for (const [name, store] of Object.entries(OWN)) await writeStore(join(folder, name), store);

const site = await serve(folder);
const withCors = await serve(folder, { headers: { "Access-Control-Allow-Origin": "*" } });
const withoutCors = await serve(folder);
const browser = skip ? undefined : await launch();
after(async () => {
	await browser?.close();
	for (const server of [site, withCors, withoutCors]) server.close();
	rmSync(folder, { recursive: true });
});

const DEMO = `${site.url}under/a/path/`;

function flow(title, run, options = {}) {
	test(title, { skip }, async () => {
		const context = await browser.newContext({
			viewport: { width: 1280, height: 900 },
			...options,
		});
		const page = await context.newPage();
		const [errors, requests] = [[], []];
		page.on("pageerror", (error) => errors.push(error));
		context.on("request", (request) => requests.push(request.url()));
		try {
			await page.goto(DEMO);
			await shows(page, "#title", /Annual precipitation/);
			await run(page, requests);
			assert.deepEqual(errors, []);
		} finally {
			await context.close();
		}
	});
}

/** Waits for an element's text to match, and returns the match. */
async function shows(page, selector, pattern) {
	const element = page.locator(selector);
	await element
		.filter({ hasText: pattern })
		.waitFor({ timeout: 20_000 })
		.catch(() => {});
	const text = await element.textContent();
	assert.match(text, pattern);
	return text.match(pattern);
}

const pixel = (page, map, row, column) =>
	page.$eval(
		`#${map} canvas`,
		(canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data],
		[column, row],
	);
const opaque = (colour) => [rgb(colour).r, rgb(colour).g, rgb(colour).b, 255];

async function hover(page, row, column, map = "source-map") {
	const canvas = page.locator(`#${map} canvas`);
	const [box, [width, height]] = [
		await canvas.boundingBox(),
		await canvas.evaluate((c) => [c.width, c.height]),
	];
	await canvas.hover({
		position: { x: ((column + 0.5) * box.width) / width, y: ((row + 0.5) * box.height) / height },
	});
	return page.textContent(`#${map} output`);
}

async function openStore(page, address) {
	await page.fill("#url", address);
	await page.press("#url", "Enter");
	await page.locator("#loading").waitFor({ state: "hidden" });
}

const cellOf = (value) => [
	Math.floor(precipitation.data.indexOf(value) / 360),
	precipitation.data.indexOf(value) % 360,
];
const [WETTEST, DRIEST] = [cellOf(20195), cellOf(0)];

flow(
	"it opens on the real grid, credited, and loads nothing from elsewhere",
	async (page, requests) => {
		await shows(page, "#credit", /NOAA/);
		await shows(page, "#source-map .legend", /mm.*missing/);
		await shows(
			page,
			"#explanation",
			/^Stored as uint16: cast_value reads 65535 as NaN, then scale_offset divides by 3\.245/,
		);
		assert.deepEqual(await pixel(page, "source-map", ...WETTEST), opaque(interpolateViridis(1)));
		assert.deepEqual(await pixel(page, "source-map", ...DRIEST), opaque(interpolateViridis(0)));
		const [, code, value] = (await hover(page, 40, 100)).match(
			/^Row 40, column 100: stored (\d+) → ([\d.]+) mm$/,
		);
		const original = precipitation.data[40 * 360 + 100];
		assert.equal(Number(code), Math.round((original * 65534) / 20195));
		assert.ok(Math.abs(value - original) < 0.16);
		await shows(page, "#verdict", /differ/);
		assert.deepEqual(
			requests.filter((url) => !url.startsWith(DEMO)),
			[],
		);
	},
);

flow("packing shows its error, sizes, maps and working code at once", async (page) => {
	const largest = async () =>
		Number((await page.textContent("#largest-error")).replace(/[^\d.]/g, ""));
	const halfStep = 20195 / 254 / 2;
	assert.ok(Math.abs((await largest()) / halfStep - 1) < 0.01);
	await shows(page, "#packed-size", /^60\.5 kB$/);
	await shows(page, "#plain-size", /^241\.9 kB/);
	assert.ok((await shows(page, "#packed-zstd", /^([\d.]+) kB$/))[1] < 60);
	assert.match(await hover(page, ...WETTEST, "result-map"), /stored 254 → /);

	await page.selectOption("#rounding", "towards-negative");
	assert.ok((await largest()) > 1.9 * halfStep);
	const isNeverReddish = await page.$eval("#error-map canvas", (canvas) => {
		const { data } = canvas.getContext("2d").getImageData(0, 0, 360, 168);
		// The scale's neutral colour has four more red than blue.
		return data.every((red, i) => i % 4 !== 0 || red <= data[i + 2] + 5);
	});
	assert.ok(isNeverReddish, "rounding down made a value larger");

	await page.selectOption("#rounding", "nearest-even");
	await page.selectOption("#stored-type", "float8_e4m3");
	assert.match(await hover(page, ...WETTEST, "result-map"), /stored 0x77 → /);
	await page.fill("#bound", "1");
	assert.equal(await page.inputValue("#stored-type"), "uint16");
	assert.ok((await largest()) <= 1);

	const [json, script, python] = await page.locator("#snippets pre").allTextContents();
	assert.equal(JSON.parse(json)[1].configuration.data_type, "uint16");
	assert.match(python, /zarr\.create_array\(.*"data_type": "uint16"/s);
	const program = `${script}\nawait zarr.set(array, null, 20195); process.stdout.write(array.store.get("/c/0/0").subarray(0, 2));`;
	const stored = execFileSync(process.execPath, ["--input-type=module", "-e", program], {
		cwd: root,
	});
	assert.equal(stored.readUint16LE(), 65534);
	await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
	await page.getByRole("button", { name: "Copy the Python" }).click();
	await shows(page, "#snippets", /Copied/);
	assert.equal(await page.evaluate(() => navigator.clipboard.readText()), python);
});

flow("a setting that cannot work shows the package's error beside its control", async (page) => {
	await page.fill("#bound", "1e-9");
	await shows(page, "#bound-error", /cannot be met.*smallest that can is/);
	assert.equal(await page.getAttribute("#bound", "aria-invalid"), "true");
	await page.fill("#bound", "");
	await page.fill("#max", "5000");
	await shows(page, "#range-error", /cast_value: cannot encode .* does not fit uint8/);
	await shows(page, "#bound-error", /^$/);
	await page.fill("#max", "20130");
	await shows(page, "#range-error", /land on NaN's code/);
	await page.fill("#max", "");
	await shows(page, "#range-error", /^$/);
});

flow(
	"it opens CF, sharded and legacy stores, and shows their codes and Python's values",
	async (page) => {
		for (const [name, fixture, sentence, code] of [
			[
				"cf",
				"CF, int16 by xarray, v2",
				/int16: CF attributes apply scale_factor 0.00123, add_offset 271.05, giving float64/,
				(x) => (x - 271.05) / 0.00123,
			],
			[
				"sharded",
				"outside a shard",
				/int16: cast_value reads -32768 as NaN, then scale_offset divides by 100 and adds 273.15/,
				(x) => (x - 273.15) * 100,
			],
			[
				"legacy",
				"v2 filter, big-endian astype",
				/int16: the legacy fixedscaleoffset filter divides by 100/,
				(x) => (x - 273.15) * 100,
			],
		]) {
			await openStore(page, withCors.url + name);
			await shows(page, "#explanation", sentence);
			const { dataType, expected } = STORES[fixture];
			const values = new (dataType === "float32" ? Float32Array : Float64Array)(
				fromBase64(expected).buffer,
			);
			const cell = (index) => [Math.floor(index / 11), index % 11];
			const index = values.findLastIndex(Number.isFinite);
			const [, stored, value] = (await hover(page, ...cell(index))).match(/stored (\S+) → (\S+)/);
			assert.deepEqual(
				[Number(stored), values.constructor.of(value)[0]],
				[Math.round(code(values[index])), values[index]],
			);
			if (name === "legacy") continue;
			const missing = cell(values.findIndex(Number.isNaN));
			assert.match(await hover(page, ...missing), /stored -3276\d → missing/);
			assert.equal((await pixel(page, "source-map", ...missing))[3], 0);
		}
	},
);

flow("a chunk that a shard omits has Python's value, and no code", async (page) => {
	await openStore(page, `${withCors.url}omitted`);
	assert.match(await hover(page, 0, 0), /stored nothing \(unwritten chunk\) → 270$/);
	assert.match(await hover(page, 0, 3), /stored 65 → 283$/);
});

flow("the address bar keeps the store, the slice and the packing", async (page) => {
	await openStore(page, `${withCors.url}cube`);
	assert.match(await hover(page, 0, 1), /stored nothing \(unwritten chunk\) → missing/);
	await page.fill("#at-0", "1");
	await page.press("#at-0", "Enter");
	await shows(page, "#source-map .legend", /4\.5/);
	await page.selectOption("#stored-type", "int16");
	const shared = await page.context().newPage();
	await shared.goto(page.url());
	await shows(shared, "#size-label", /int16/);
	assert.equal(await hover(shared, 0, 1), "Row 0, column 1: stored 9 → 4.5");
});

flow("a folder lists its variables, and an unlisted group asks for one", async (page) => {
	const width = (expected) => page.locator(`#source-map canvas[width="${expected}"]`).waitFor();
	await page.setInputFiles("#folder", join(folder, "unlisted"));
	await page.selectOption("#variable", "/b");
	await width(5);
	assert.deepEqual((await page.locator("#variable option").allTextContents()).sort(), ["/a", "/b"]);
	await openStore(page, `${withCors.url}unlisted`);
	await shows(page, "#open-error", /does not list its arrays/);
	await page.fill("#variable-path", "a");
	await page.press("#variable-path", "Enter");
	await width(2);
});

flow(
	"a large array loads a window, with progress, and can be cancelled",
	async (page, requests) => {
		await page.route("**/large/2.2", () => {});
		await page.fill("#url", `${withCors.url}large`);
		await page.press("#url", "Enter");
		await page.waitForFunction(() => document.getElementById("progress").value === 8 / 9);
		await page.click("#cancel");
		await shows(page, "#open-error", /cancelled/);
		await shows(page, "#title", /Annual precipitation/);
		assert.equal(requests.filter((url) => /large\/\d/.test(url)).length, 9);

		await page.fill("#at-0", "1500");
		await page.press("#at-0", "Enter");
		await shows(page, "#title", /^Array$/);
		await page.focus("#source-map canvas");
		for (let i = 0; i < 2; i++)
			for (const key of ["Shift+ArrowUp", "Shift+ArrowLeft"]) await page.keyboard.press(key);
		await shows(page, "#source-map output", /^Row 1992, column 492: stored 8 → 4$/);
	},
);

flow("what cannot be opened gets a message that names the cause", async (page) => {
	const closed = await serve(folder);
	closed.close();
	const broken = { ...fromBytes(OWN.cube.get("/.zarray")), compressor: { id: "mystery" } };
	await writeStore(
		join(folder, "exotic"),
		new Map(OWN.cube).set("/.zarray", toBytes(broken)).set("/0.0.0", Uint8Array.of(1)),
	);
	for (const [address, message] of [
		[`${withCors.url}nothing`, /No Zarr store was found/],
		[`${withoutCors.url}cf`, /does not let other sites read it \(CORS\)/],
		[closed.url, /could not be reached/],
		["s3://bucket/a.zarr", /must start with https/],
		[`${withCors.url}line`, /shape \[1\]/],
		[`${withCors.url}flags`, /"bool" is not supported/],
		[`${withCors.url}exotic`, /Unknown codec: numcodecs.mystery/],
	]) {
		await openStore(page, address);
		await shows(page, "#open-error", message);
	}
});

flow("text from a store stays text", async (page) => {
	await openStore(page, `${withCors.url}markup`);
	assert.equal(await page.textContent("#title"), MARKUP);
	for (const selector of ["#credit", "#source-map .legend", "#largest-error"])
		await shows(page, selector, /<img src=x/);
	assert.equal(await page.locator("img").count(), 0);
});

flow("the race draws measured bars, and counts the values that differ", async (page) => {
	await page.selectOption("#stored-type", "int16");
	const [, differing] = await shows(page, "#verdict", /and ([\d,]+) of their 60,480 values differ/);
	// With an offset, float64 arithmetic rounds differently from float32's.
	assert.ok(Number(differing.replace(",", "")) > 1000);
	const widths = await page.$$eval(".bar", (bars) =>
		bars.map((bar) => bar.getBoundingClientRect().width),
	);
	const times = (await page.textContent("#bars")).match(/[\d.]+(?= ns)/g).map(Number);
	assert.equal(widths.length, 4);
	for (const [i, time] of times.entries()) {
		assert.ok(Math.abs(widths[i] / Math.max(...widths) - time / Math.max(...times)) < 0.01);
	}
	await page.selectOption("#stored-type", "bfloat16");
	await shows(page, "#verdict", /refuse this packing: .*bfloat16/);
});

flow("every control is reached by keyboard", async (page) => {
	await shows(page, "#verdict", /differ/);
	const reached = new Set();
	for (let i = 0; i < 25; i++) {
		await page.keyboard.press("Tab");
		reached.add(
			await page.evaluate(() => document.activeElement.id || document.activeElement.tagName),
		);
	}
	const controls = [
		"CANVAS",
		"url",
		"choose-folder",
		"sample",
		"flip",
		"stored-type",
		"bound",
		"rounding",
		"min",
		"max",
		"PRE",
		"run-race",
	];
	assert.deepEqual(
		controls.filter((name) => !reached.has(name)),
		[],
	);
	await page.press("#flip", "Space");
	assert.deepEqual(
		await pixel(page, "source-map", 167 - WETTEST[0], WETTEST[1]),
		opaque(interpolateViridis(1)),
	);
});

flow(
	"it fits a phone, in the dark",
	async (page) => {
		await shows(page, "#verdict", /differ/);
		assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
		const background = await page.evaluate(
			() => getComputedStyle(document.documentElement).backgroundColor,
		);
		assert.ok(rgb(background).g < 40, background);
	},
	{ viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);
