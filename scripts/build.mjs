// Rust → wasm → bindings → one ES module with the binary inlined, and its type declarations.

import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inlinedSource } from "./inline.mjs";
import { root, run, say } from "./process.mjs";
import { shortenImports } from "./shorten-imports.mjs";
import { ensureBindgen, ensurePackages, ensureRust, TARGET } from "./toolchain.mjs";

ensurePackages();
ensureRust();
ensureBindgen();
process.chdir(root);

say("Compiling the Rust core to WebAssembly");
// Set here because RUSTFLAGS in the environment would override .cargo/config.toml. Panic messages
// carry source paths, which must not name the machine that built them.
const cargoHome = process.env.CARGO_HOME || join(process.env.HOME ?? "", ".cargo");
const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${cargoHome}=cargo`];
run("cargo", ["build", "--release", "--locked", "--target", TARGET, "--target-dir", "target"], {
	env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
});
run("wasm-bindgen", [
	`target/${TARGET}/release/zarr_scale_offset.wasm`,
	...["--target", "web", "--omit-default-module-path", "--remove-producers-section"],
	...["--out-dir", "js/generated", "--out-name", "core"],
]);

say("Optimising and bundling");
const wasm = "js/generated/core_bg.wasm";
const features = [
	"simd",
	"bulk-memory",
	"nontrapping-float-to-int",
	"reference-types",
	"multivalue",
];
// Repeated code compresses better than it inlines, and kernels of one family compress best together.
const passes = ["-Oz", "--one-caller-inline-max-function-size=0", "--reorder-functions-by-name"];
const enabled = features.map((feature) => `--enable-${feature}`);
const text = "target/core.wat";
run("wasm-dis", [wasm, ...enabled, "-o", text]);
shortenImports(text, "js/generated/core.js");
run("wasm-opt", [text, ...passes, ...enabled, "--strip-target-features", "-o", wasm]);
writeFileSync("js/generated/binary.ts", inlinedSource(readFileSync(wasm)));

rmSync("dist", { recursive: true, force: true });
const { build } = await import("esbuild");
await build({
	entryPoints: ["js/index.ts"],
	outfile: "dist/index.js",
	bundle: true,
	format: "esm",
	target: "es2022",
	logLevel: "warning",
});
await build({ entryPoints: ["js/workerd.ts"], outfile: "dist/workerd.js" });
copyFileSync(wasm, "dist/core.wasm");
copyFileSync("node_modules/lossless-json/LICENSE.md", "dist/LICENSE.lossless-json.md");
run("tsc", []);
rmSync("dist/types/generated", { recursive: true });
