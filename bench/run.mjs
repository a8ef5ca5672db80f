// Measures every case in Node, Chromium and Firefox, and rewrites the tables in docs/performance.md.
// With `--quick` it measures only the headline case in this Node, and writes nothing.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { BROWSERS, visit } from "../scripts/browsers.mjs";
import { output, root, run, say } from "../scripts/process.mjs";
import { serve } from "../scripts/serve.mjs";
import { ensurePackages, NODE_VERSIONS, obtainNode } from "../scripts/toolchain.mjs";
import { bundleOf } from "./bundle-size.mjs";
import { headlineTable, report } from "./report.mjs";
import { HEADLINE, TYPES, WORKLOADS } from "./workloads.mjs";

/** @import { Measured, Result } from "./report.mjs" */

/** @type {(node: string, name: string, ...args: string[]) => string} */
const script = (node, name, ...args) =>
	execFileSync(node, [join(root, "bench", name), ...args], { encoding: "utf8" });
/** @type {(node: string) => (given: import("./measure.mjs").Case) => Measured} */
const inNode = (node) => (given) => ({
	...given,
	...JSON.parse(script(node, "in-node.mjs", JSON.stringify(given))),
});

const CASES = [
	...Object.keys(WORKLOADS).map((name) => ({ name, side: 512 })),
	{ name: HEADLINE, side: 64 },
	{ name: HEADLINE, side: 2048 },
	{ name: HEADLINE, side: 2048, whole: true },
];

/** @type {(version: number, node: string) => Result} */
function measureNode(version, node) {
	say(`Measuring in Node ${version}: about two minutes`);
	// zarrita has float16 only where there is Float16Array.
	const types = TYPES.filter((type) => type !== "float16" || version >= 24);
	const pairs = types.flatMap((stored) => types.map((dataType) => ({ stored, dataType })));
	const startUps = Array.from({ length: 15 }, () => Number(script(node, "start-up.mjs"))).sort(
		(a, b) => a - b,
	);
	const [cases, pairCases] = [CASES, pairs].map((list) => list.map(inNode(node)));
	return { runtime: `Node ${version}`, cases, pairs: pairCases, startUp: startUps[7] };
}

/** @type {(browser: string, path: string) => Promise<Result>} */
async function measureBrowser(browser, path) {
	const title = browser[0].toUpperCase() + browser.slice(1);
	const runtime = `${title} ${output(path, "--version")?.match(/\d+/)}`;
	say(`Measuring in ${runtime}: about a minute`);
	const folder = mkdtempSync(join(tmpdir(), "bench-"));
	const entryPoints = [join(root, "bench", "in-browser.mjs")];
	await build({ entryPoints, bundle: true, format: "esm", outfile: join(folder, "page.js") });
	writeFileSync(join(folder, "index.html"), '<script type="module" src="page.js"></script>');
	/** @type {(Measured & { error?: string })[]} */
	const cases = [];
	const server = await serve(folder, {
		// Isolation gives the page a fine clock.
		headers: {
			"Cross-Origin-Opener-Policy": "same-origin",
			"Cross-Origin-Embedder-Policy": "require-corp",
		},
		async intercept(request, response) {
			if (request.method !== "POST") return false;
			const result = /** @type {Measured | null} */ (await json(request));
			if (result) cases.push({ ...CASES[cases.length], ...result });
			return response.end(JSON.stringify(CASES[cases.length] ?? null));
		},
	});
	await visit(browser, server.url, 900);
	server.close();
	rmSync(folder, { recursive: true });
	const failed = cases.find(({ error }) => error);
	if (failed) throw new Error(`${runtime}: ${failed.error}`);
	return { runtime, cases };
}

if (process.argv.includes("--quick")) {
	const cases = [inNode(process.execPath)(CASES[0])];
	console.log(headlineTable([{ runtime: `Node ${process.versions.node}`, cases }]));
} else {
	const results = [];
	for (const version of NODE_VERSIONS) {
		const node = obtainNode(version);
		if (node) results.push(measureNode(version, node));
		else say(`Skipping Node ${version}: run the benchmark with it, or install micromamba`);
	}
	for (const browser of ["chromium", "firefox"]) {
		const path = BROWSERS[browser].obtain();
		if (path) results.push(await measureBrowser(browser, path));
		else say(`Skipping ${browser}: ${BROWSERS[browser].howToGet}`);
	}
	const machine = `${cpus().length} cores of ${cpus()[0].model}, ${process.platform}`;
	const tables = report(results, (await bundleOf("register")).gzipped, machine);
	console.log(tables);
	const page = join(root, "docs", "performance.md");
	const marked = /(<!-- npm run bench -->\n).*(<!-- end -->)/s;
	writeFileSync(
		page,
		readFileSync(page, "utf8").replace(marked, (_, a, b) => `${a}\n${tables}\n\n${b}`),
	);
	ensurePackages();
	run("biome", ["format", "--write", page]);
}
