// A site for a page that uses the viewers, with xarray's stores on another origin.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { BROWSERS, CHROMIUM_FLAGS } from "../../scripts/browsers.mjs";
import { root } from "../../scripts/process.mjs";
import { serve } from "../../scripts/serve.mjs";
import { ensurePackages } from "../../scripts/toolchain.mjs";
import { writeAll } from "./stores.mjs";

const here = join(root, "tests", "viewers");
const PAGE = `<!doctype html><link rel="icon" href="data:,">
	<body style="margin: 0; background: #0f0"><div id="map" style="width: 320px; height: 320px"></div>
	<script type="module" src="main.js"></script>`;

/** Like many buckets, the host lets any origin read, and answers no preflight. */
const BUCKET = {
	headers: { "Access-Control-Allow-Origin": "*" },
	intercept: ({ method }, response) => method === "OPTIONS" && response.writeHead(403).end(),
};

/** Its folder is inside the checkout, where the package resolves by its own name. */
export async function createSite(name) {
	ensurePackages(here);
	const folder = join(root, "out", name);
	rmSync(folder, { recursive: true, force: true });
	mkdirSync(join(folder, "node_modules"), { recursive: true });
	// As in an application, the page and the viewers share one zarrita.
	for (const name of ["ol", "@carbonplan", "maplibre-gl", "zarrita", "@zarrita"]) {
		symlinkSync(join(here, "node_modules", name), join(folder, "node_modules", name));
	}
	await writeAll(join(folder, "stores"));
	const pages = await serve(join(folder, "page"));
	const stores = await serve(join(folder, "stores"), BUCKET);
	let browser;

	return {
		folder,
		urlOf: (store) => `${stores.url}${store}.zarr`,

		/** Bundles a page's script, and any workers' files that are in the folder. */
		async build(code, workers = []) {
			writeFileSync(join(folder, "main.js"), code);
			const entryPoints = ["main.js", ...workers].map((name) => join(folder, name));
			await build({ entryPoints, bundle: true, format: "esm", outdir: join(folder, "page") });
			writeFileSync(join(folder, "page", "index.html"), PAGE);
		},

		/** Opens the page for `use(page, logged)`. An uncaught error there is a failure. */
		async visit(query, use) {
			browser ??= await chromium.launch({
				executablePath: BROWSERS.chromium.obtain(),
				args: [...CHROMIUM_FLAGS, "--enable-unsafe-swiftshader"],
			});
			const page = await browser.newPage({ viewport: { width: 320, height: 320 } });
			page.setDefaultTimeout(120_000);
			const [logged, complaints] = [[], []];
			page.on("console", (message) => {
				if (message.type() === "log") logged.push(message.text());
				else if (/^WebGL: |GL_INVALID/.test(message.text())) complaints.push(message.text());
			});
			const crashed = new Promise((_, reject) => page.on("pageerror", reject));
			const using = page.goto(`${pages.url}?${query}`).then(() => use(page, logged));
			const result = await Promise.race([using, crashed]).finally(() => page.close());
			assert.deepEqual(complaints, []);
			return result;
		},

		async close() {
			await browser?.close();
			for (const server of [pages, stores]) server.close();
			rmSync(folder, { recursive: true });
		},
	};
}
