// Rust → wasm → js/generated: the core with its bindings, and each decoder, inlined as text.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inlinedSource } from "./inline.mjs";
import { run, say } from "./process.mjs";
import { shortenImports } from "./shorten-imports.mjs";
import { TARGET } from "./toolchain.mjs";

export const DECODERS = ["deflate", "lz4", "zstd"];
export const CORE_BINARY = "js/generated/core_bg.wasm";

const FEATURES = [
	"simd",
	"bulk-memory",
	"nontrapping-float-to-int",
	"reference-types",
	"multivalue",
].map((feature) => `--enable-${feature}`);

/** @param {string} manifest */
const cargoFlags = (manifest) => [
	"--locked",
	"--manifest-path",
	manifest,
	"--target-dir",
	"target",
];

/** @param {string} manifest */
function compile(manifest) {
	// Set here because RUSTFLAGS in the environment would override .cargo/config.toml. Panic messages
	// carry source paths, which must not name the machine that built them.
	const cargoHome = process.env.CARGO_HOME || join(process.env.HOME ?? "", ".cargo");
	const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${cargoHome}=cargo`];
	run("cargo", ["build", "--release", "--target", TARGET, ...cargoFlags(manifest)], {
		env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
	});
}

/** @type {(input: string, passes: string[], output: string, module: string) => void} */
function optimiseAndInline(input, passes, output, module) {
	run("wasm-opt", [input, ...passes, ...FEATURES, "--strip-target-features", "-o", output]);
	writeFileSync(`js/generated/${module}.ts`, inlinedSource(readFileSync(output)));
}

export function buildCore() {
	say("Compiling the Rust core to WebAssembly");
	compile("Cargo.toml");
	const compiled = `target/${TARGET}/release/zarr_scale_offset.wasm`;
	run("cargo", ["run", ...cargoFlags("tools/bindgen/Cargo.toml"), compiled, "js/generated"]);
	const text = "target/core.wat";
	run("wasm-dis", [CORE_BINARY, ...FEATURES, "-o", text]);
	shortenImports(text, "js/generated/core.js");
	// Repeated code compresses better than it inlines, and kernels of one family compress best together.
	const passes = ["-Oz", "--one-caller-inline-max-function-size=0", "--reorder-functions-by-name"];
	optimiseAndInline(text, passes, CORE_BINARY, "binary");
}

export function buildDecoders() {
	say("Compiling the decoders");
	compile("decoders/Cargo.toml");
	for (const name of DECODERS) {
		const compiled = `target/${TARGET}/release/${name}.wasm`;
		// From -O2 up, the result runs a third slower in Node 20.
		optimiseAndInline(compiled, ["-O1", "--strip-producers"], `target/${name}.wasm`, name);
	}
}
