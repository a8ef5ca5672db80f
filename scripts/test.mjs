// Runs every suite, or those named on the command line. With `--no-skips`, a skip is a failure.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BROWSERS, CHROMIUM_FLAGS, FIREFOX_PREFERENCES, obtainChromedriver } from "./browsers.mjs";
import { attempt, fail, root, run, say } from "./process.mjs";
import {
	ensureBindgen,
	ensurePackages,
	ensureProgram,
	ensureRustLinters,
	MANIFESTS,
	NODE_VERSIONS,
	obtainNode,
	TARGET,
} from "./toolchain.mjs";

const scratch = join(root, "target", "test-run");
/** @type {string[][]} */
const [failed, skipped] = [[], []];

/**
 * @param {string} title
 * @param {string} program
 * @param {string[]} args
 */
function check(title, program, args, env = {}) {
	say(title);
	const passed = attempt(program, args, {
		stdio: ["ignore", 1, 2],
		env: { ...process.env, ...env },
	});
	if (!passed) failed.push(title);
}

/**
 * @param {string} title
 * @param {string} folder
 */
function nodeTests(title, folder, node = process.execPath) {
	const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(".test.mjs"));
	const log = join(scratch, "tests.tap");
	const reporters = [
		...["--test-reporter=spec", "--test-reporter-destination=stdout"],
		...["--test-reporter=tap", `--test-reporter-destination=${log}`],
	];
	check(title, node, ["--test", ...reporters, ...names.map((name) => join(folder, name))]);
	for (const [, name, why] of readFileSync(log, "utf8").matchAll(/ok \d+ - (.*) # SKIP ?(.*)/g)) {
		skipped.push(`${name}: ${why}`);
	}
}

/**
 * @param {string} browser
 * @param {string} flag
 * @param {{ obtain(): string | undefined, howToGet: string }} driver
 * @param {(binary: string) => object} capabilities
 */
function wasmTests(browser, flag, driver, capabilities) {
	const title = `Rust tests in ${browser}`;
	const binary = BROWSERS[browser].obtain();
	if (!binary) return skipped.push(`${title}: ${BROWSERS[browser].howToGet}`);
	if (!driver.obtain()) return skipped.push(`${title}: ${driver.howToGet}`);
	if (!ensureProgram("wasm-pack")) return skipped.push(`${title}: cargo install wasm-pack`);
	const settings = join(scratch, "webdriver.json");
	writeFileSync(settings, JSON.stringify(capabilities(binary)));
	const args = ["test", "--mode", "no-install", "--headless", flag, "--release", "--test", "rust"];
	check(title, "wasm-pack", args, {
		WASM_BINDGEN_TEST_WEBDRIVER_JSON: settings,
		WASM_BINDGEN_TEST_TIMEOUT: "300",
		// RUSTFLAGS in the environment would otherwise turn the SIMD kernels off.
		RUSTFLAGS: "-C target-feature=+simd128",
	});
}

/** @type {Record<string, () => void>} */
const SUITES = {
	lint() {
		for (const manifest of MANIFESTS)
			check(`rustfmt on ${manifest}`, "cargo", [
				"fmt",
				"--check",
				"--all",
				"--manifest-path",
				manifest,
			]);
		/** @type {(manifest: string, ...flags: string[]) => void} */
		const clippy = (manifest, ...flags) =>
			check(`clippy on ${manifest} ${flags.join(" ")}`, "cargo", [
				...["clippy", "--quiet", "--locked", "--manifest-path", manifest, "--target-dir", "target"],
				...[...flags, "--", "-D", "warnings"],
			]);
		const [core, modules, bindgen] = MANIFESTS;
		clippy(core, "--all-targets");
		clippy(core, "--all-targets", "--target", TARGET);
		clippy(modules, "--target", TARGET);
		clippy(bindgen);
		check("Biome", "biome", ["ci", "--error-on-warnings"]);
		// The build has checked js/.
		for (const project of ["www", "scripts"])
			check(`tsc on ${project}`, "tsc", ["--project", project]);
	},
	rust() {
		check("Rust tests", "cargo", ["test", "--quiet", "--locked", "--test", "rust"]);
	},
	wasm() {
		ensureBindgen();
		const chromedriver = { obtain: obtainChromedriver, howToGet: "put chromedriver on PATH" };
		wasmTests("chromium", "--chrome", chromedriver, (binary) => ({
			"goog:chromeOptions": { binary, args: CHROMIUM_FLAGS },
		}));
		const geckodriver = {
			obtain: () => ensureProgram("geckodriver"),
			howToGet: "cargo install geckodriver",
		};
		wasmTests("firefox", "--firefox", geckodriver, (binary) => ({
			"moz:firefoxOptions": { binary, prefs: FIREFOX_PREFERENCES },
		}));
	},
	node() {
		const found = NODE_VERSIONS.map(obtainNode);
		for (const [position, version] of NODE_VERSIONS.entries()) {
			const title = `Tests in Node ${version}`;
			if (found[position]) nodeTests(title, "tests/node", found[position]);
			else skipped.push(`${title}: run npm test with it, or install micromamba`);
		}
		if (!found.includes(process.execPath)) nodeTests("Tests in this Node", "tests/node");
	},
	docs: () => nodeTests("The manual's samples and the example", "tests/docs"),
	python() {
		check("What Python reads of our arrays", process.execPath, ["tests/python/round-trip.mjs"]);
		check("What xarray opens of our datasets", process.execPath, ["tests/python/datasets.mjs"]);
	},
	viewers: () => nodeTests("OpenLayers and zarr-layer", "tests/viewers"),
	demo: () => nodeTests("The demo page", "tests/demo"),
	runtimes() {
		ensurePackages(join(root, "tests", "runtimes"), { runScripts: true });
		nodeTests("The packed package in every runtime", "tests/runtimes");
	},
};

const { values: flags, positionals } = parseArgs({
	allowPositionals: true,
	options: { "no-skips": { type: "boolean" } },
});
const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) fail(`There is no suite "${unknown}". There are: ${Object.keys(SUITES).join(", ")}.`);

ensurePackages();
ensureRustLinters();
run(process.execPath, ["scripts/build.mjs"]);
rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) SUITES[name]();

for (const reason of skipped) say(`SKIPPED ${reason}`);
if (failed.length > 0) fail(`Failed: ${failed.join("; ")}`);
if (skipped.length > 0 && flags["no-skips"]) fail("Tests were skipped, which --no-skips forbids.");
say(skipped.length > 0 ? `Passed, with ${skipped.length} skipped` : "Everything passed");
