// Builds dist/: one ES module with the core inlined, the decoders that it loads on demand, the
// other entries, and the type declarations.

import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { buildCore, buildDecoders, CORE_BINARY, DECODERS, decoderLicences } from "./build-wasm.mjs";
import { root, run, say } from "./process.mjs";
import { ensurePackages, ensureRust } from "./toolchain.mjs";

ensurePackages();
ensureRust();
process.chdir(root);
// Without a change to Rust, `--js` saves most of the time.
if (!process.argv.includes("--js")) {
	buildCore();
	buildDecoders();
}

say("Bundling");
rmSync("dist", { recursive: true, force: true });
const { build } = await import("esbuild");
await build({
	entryPoints: [
		{ in: "js/index.ts", out: "index" },
		{ in: "js/worker.ts", out: "worker" },
		...DECODERS.map((name) => ({ in: `js/generated/${name}.ts`, out: `decoders/${name}` })),
	],
	outdir: "dist",
	bundle: true,
	format: "esm",
	target: "es2022",
	logLevel: "warning",
	plugins: [
		{
			// esbuild's own splitting would move shared code out of index.js, which must work alone.
			name: "decoders stay apart",
			setup: ({ onResolve }) =>
				onResolve({ filter: /generated/ }, ({ kind, path }) =>
					kind === "dynamic-import"
						? { path: `./decoders/${basename(path, ".ts")}.js`, external: true }
						: undefined,
				),
		},
	],
});
await build({ entryPoints: ["js/workerd.ts"], outfile: "dist/workerd.js" });
copyFileSync(CORE_BINARY, "dist/core.wasm");
writeFileSync("dist/LICENSE.decoders.txt", decoderLicences());
run("tsc", []);
rmSync("dist/types/generated", { recursive: true });
