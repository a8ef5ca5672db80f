// Builds dist/: one ES module with the core inlined, the decoders and encoders that it loads on demand, the
// other entries, and the type declarations.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { buildCore, CORE_BINARY, MODULES, moduleLicences } from "./build-wasm.mjs";
import { fail, root, run, say } from "./process.mjs";
import { ensurePackages, ensureRust } from "./toolchain.mjs";

ensurePackages();
ensureRust();
process.chdir(root);
// Without a change to Rust, `--js` saves most of the time.
if (!process.argv.includes("--js")) {
	const modules = spawn(process.execPath, ["scripts/build-modules.mjs"], {
		stdio: ["ignore", 2, 2],
	});
	buildCore();
	const [status] = await once(modules, "exit");
	if (status !== 0) fail("The decoders and encoders did not build");
}

/** @param {string} module */
const placeOf = (module) =>
	module.endsWith("-encoder") ? `encoders/${module}` : `decoders/${module}`;

say("Bundling");
rmSync("dist", { recursive: true, force: true });
const { build } = await import("esbuild");
/** @type {import("esbuild").BuildOptions} */
const BUNDLE = {
	outdir: "dist",
	bundle: true,
	format: "esm",
	target: "es2022",
	logLevel: "warning",
};
await build({
	...BUNDLE,
	entryPoints: [
		{ in: "js/index.ts", out: "index" },
		{ in: "js/worker.ts", out: "worker" },
		...MODULES.map((name) => ({ in: `js/generated/${name}.ts`, out: placeOf(name) })),
	],
	plugins: [
		{
			// esbuild's own splitting would move shared code out of index.js, which must work alone.
			name: "modules stay apart",
			setup: ({ onResolve }) =>
				onResolve({ filter: /generated/ }, ({ kind, path }) =>
					kind === "dynamic-import"
						? { path: `./${placeOf(basename(path, ".ts"))}.js`, external: true }
						: undefined,
				),
		},
	],
});
await build({
	...BUNDLE,
	entryPoints: { dataset: "js/dataset/index.ts" },
	plugins: [
		{
			name: "the dataset takes all else from index.js",
			setup: ({ onResolve }) =>
				onResolve({ filter: /^\.\.\// }, ({ path }) =>
					path === "../index.ts"
						? { path: "./index.js", external: true }
						: { errors: [{ text: "Import it from core.ts, or it would be bundled twice" }] },
				),
		},
	],
});
await build({ entryPoints: ["js/workerd.ts", "js/dataset-workerd.ts"], outdir: "dist" });
copyFileSync(CORE_BINARY, "dist/core.wasm");
writeFileSync("dist/LICENSE.modules.txt", moduleLicences());
run("tsc", []);
rmSync("dist/types/generated", { recursive: true });
