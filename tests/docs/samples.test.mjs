// Runs the manual's code samples, and the example behind `npm start`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import { root } from "../../scripts/process.mjs";
import { serve } from "../../scripts/serve.mjs";
import { launch, skip } from "../support/chromium.mjs";
import { writeStore } from "../support/fixtures.mjs";
import { bytesOf, toBytes } from "../support/helpers.mjs";
import { samplesOf } from "../support/samples.mjs";

// Inside the checkout, where the package resolves by its own name.
const folder = join(root, "out", "samples");
mkdirSync(folder, { recursive: true });
const server = await serve(folder);
after(() => {
	server.close();
	rmSync(folder, { recursive: true });
});

// What the samples call `url`: a consolidated v2 group with a packed `sst`.
const metadata = {
	".zgroup": { zarr_format: 2 },
	"sst/.zarray": {
		zarr_format: 2,
		shape: [2, 2],
		chunks: [2, 2],
		dtype: "<i2",
		order: "C",
		fill_value: -999,
	},
	"sst/.zattrs": {
		scale_factor: 0.25,
		add_offset: 273,
		units: "K",
		_ARRAY_DIMENSIONS: ["lat", "lon"],
	},
};
const documents = { ...metadata, ".zmetadata": { zarr_consolidated_format: 1, metadata } };
await writeStore(join(folder, "ocean.zarr"), [
	...Object.entries(documents).map(([key, document]) => [`/${key}`, toBytes(document)]),
	["/sst/0.0", bytesOf(Int16Array.of(50, 61, -999, 0))],
]);
const prelude = `const url = "${server.url}ocean.zarr";\n`;

const node = async (file) =>
	(await promisify(execFile)(process.execPath, [file], { cwd: folder })).stdout;

async function inChromium(main, files, lineCount) {
	const entryPoints = [main, ...files].map((name) => join(folder, name));
	await build({ entryPoints, bundle: true, format: "esm", outdir: join(folder, "page") });
	writeFileSync(
		join(folder, "page", "index.html"),
		`<script type="module" src="${main}"></script>`,
	);
	const browser = await launch();
	try {
		const page = await browser.newPage();
		const lines = [];
		const isLog = (message) => message.type() === "log";
		const done = page.waitForEvent(
			"console",
			(message) => isLog(message) && lines.push(message.text()) === lineCount,
		);
		await page.goto(`${server.url}page/`);
		await done;
		return lines;
	} finally {
		await browser.close();
	}
}

for (const page of ["README.md", "docs/recipes.md", "docs/interface.md"]) {
	const samples = samplesOf(page);
	for (const { file, code } of samples) if (file) writeFileSync(join(folder, file), code);
	// The runtime matrix runs the one file that no sample here uses, in workerd.
	for (const [position, { code, prints }] of samples.filter(({ file }) => !file).entries()) {
		const workers = samples.map(({ file }) => file).filter((file) => file && code.includes(file));
		test(`${page}, sample ${position + 1}`, { skip: workers.length > 0 && skip }, async () => {
			writeFileSync(join(folder, "sample.js"), prelude + code);
			const lines =
				workers.length > 0
					? await inChromium("sample.js", workers, prints.length)
					: (await node("sample.js")).split("\n").slice(0, -1);
			assert.deepEqual(lines, prints);
		});
	}
}

test("the example packs the real grid within its guarantee", async () => {
	const printed = await node(join(root, "examples", "pack-precipitation.mjs"));
	assert.match(printed, /120,960 bytes as uint16, from 241,920/);
	const [, largest] = printed.match(/largest error +([\d.]+) mm/);
	// The grid runs from 0 to 20,195 mm, over 65,534 steps.
	assert.ok(Math.abs(largest / (20195 / 65534 / 2) - 1) < 0.03, largest);
});
