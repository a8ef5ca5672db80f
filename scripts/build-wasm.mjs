// Rust → wasm → js/generated: the core with its bindings, and each decoder, inlined as text.

import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inlinedSource } from "./inline.mjs";
import { output, run, say } from "./process.mjs";
import { shortenImports } from "./shorten-imports.mjs";
import { splitModule } from "./split-wasm.mjs";
import { TARGET } from "./toolchain.mjs";

export const DECODERS = ["deflate", "lz4", "zstd"];
export const CORE_BINARY = "js/generated/core_bg.wasm";

/** Joins the second module to the bindings, unless `init` was given the whole binary. */
const ADD_PLANNER = `
export function addPlanner(compile) {
	if (!wasm.planBounds) wasm = { ...wasm, ...new WebAssembly.Instance(compile(), { core: wasm }).exports };
}
`;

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

/** @type {(input: string, passes: string[], optimised: string, module: string) => void} */
function optimiseAndInline(input, passes, optimised, module) {
	run("wasm-opt", [input, ...passes, ...FEATURES, "--strip-target-features", "-o", optimised]);
	writeFileSync(`js/generated/${module}.ts`, inlinedSource(readFileSync(optimised)));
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
	run("wasm-opt", [text, ...passes, ...FEATURES, "--strip-target-features", "-o", CORE_BINARY]);

	run("wasm-dis", [CORE_BINARY, ...FEATURES, "-o", text]);
	const [core, planner] = splitModule(readFileSync(text, "utf8"), ["planBounds", "scanBlock"]);
	for (const [name, part] of Object.entries({ binary: core, planner })) {
		writeFileSync(text, part);
		optimiseAndInline(
			text,
			["--shrink-level=2", "--optimize-level=2"],
			`target/${name}.wasm`,
			name,
		);
	}
	appendFileSync("js/generated/core.js", ADD_PLANNER);
	appendFileSync(
		"js/generated/core.d.ts",
		"export function addPlanner(compile: () => object): void;\n",
	);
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

/** The licences of the crates inside the decoders, which ask to travel with them. */
export function decoderLicences() {
	const flags = ["--locked", "--format-version=1", `--filter-platform=${TARGET}`];
	const metadata = output("cargo", "metadata", ...flags, "--manifest-path", "decoders/Cargo.toml");
	/** @type {{ name: string, source: string | null, license: string, manifest_path: string }[]} */
	const crates = JSON.parse(metadata ?? "").packages;
	const notices = crates
		.filter(({ source }) => source)
		.map(({ name, license, manifest_path }) => {
			const folder = dirname(manifest_path);
			const files = readdirSync(folder).filter((file) => /^(LICEN[CS]E|NOTICE)/.test(file));
			const texts = files.map((file) => readFileSync(join(folder, file), "utf8"));
			return [`==== ${name} (${license}) ====`, ...texts].join("\n\n");
		});
	return notices.join("\n\n");
}
