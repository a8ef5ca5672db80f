// Rust → wasm → js/generated: the core with its bindings, and each decoder and encoder, inlined as text.

import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inlinedSource } from "./inline.mjs";
import { output, run, say } from "./process.mjs";
import { shortenImports } from "./shorten-imports.mjs";
import { splitModule } from "./split-wasm.mjs";
import { TARGET } from "./toolchain.mjs";

export const MODULES = ["deflate", "lz4", "pcodec", "zstd"].flatMap((name) => [
	name,
	`${name}-encoder`,
]);
export const CORE_BINARY = "js/generated/core_bg.wasm";

/** The exports that few pages need, by the part that holds them. */
const PARTS = { planner: ["planBounds", "scanBlock"], statistics: ["measureBlock"] };

/** Joins a part to the bindings, unless `init` was given the whole binary. */
const ADD_PART = `
export function addPart(name, compile) {
	if (!wasm[name]) wasm = { ...wasm, ...new WebAssembly.Instance(compile(), { core: wasm }).exports };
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
const cargoFlags = (manifest, folder = "target") => [
	...["--locked", "--manifest-path", manifest],
	...["--target-dir", folder],
];

/** @type {(manifest: string, folder?: string) => void} */
function compile(manifest, folder) {
	// Set here because RUSTFLAGS in the environment would override .cargo/config.toml. Panic messages
	// carry source paths, which must not name the machine that built them.
	const cargoHome = process.env.CARGO_HOME || join(process.env.HOME ?? "", ".cargo");
	const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${cargoHome}=cargo`];
	run("cargo", ["build", "--release", "--target", TARGET, ...cargoFlags(manifest, folder)], {
		env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
	});
}

/** @type {(binary: string, module: string) => void} */
function inline(binary, module) {
	mkdirSync("js/generated", { recursive: true });
	writeFileSync(`js/generated/${module}.ts`, inlinedSource(readFileSync(binary)));
}

/** @type {(input: string, passes: string[], module: string) => void} */
function optimiseAndInline(input, passes, module) {
	const optimised = `target/${module}.wasm`;
	run("wasm-opt", [input, ...passes, ...FEATURES, "--strip-target-features", "-o", optimised]);
	inline(optimised, module);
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
	const { core, parts } = splitModule(readFileSync(text, "utf8"), PARTS);
	for (const [name, part] of [["binary", core], ...parts]) {
		writeFileSync(text, part);
		optimiseAndInline(text, ["--shrink-level=2", "--optimize-level=2"], name);
	}
	appendFileSync("js/generated/core.js", ADD_PART);
	appendFileSync(
		"js/generated/core.d.ts",
		"export function addPart(name: string, compile: () => object): void;\n",
	);
}

export function buildModules() {
	say("Compiling the decoders and encoders");
	// A folder of their own, since cargo locks it and the core is compiled meanwhile.
	compile("modules/Cargo.toml", "target/modules");
	for (const name of MODULES) {
		const compiled = `target/modules/${TARGET}/release/${name.replace("-", "_")}.wasm`;
		// The encoders would take half a minute, to become a few percent smaller.
		if (name.endsWith("-encoder")) inline(compiled, name);
		// From -O2 up, the result runs a third slower in Node 20.
		else optimiseAndInline(compiled, ["-O1", "--strip-producers"], name);
	}
}

/** The licences of the crates inside those modules, which ask to travel with them. */
export function moduleLicences() {
	const flags = ["--locked", "--format-version=1", `--filter-platform=${TARGET}`];
	const metadata = output("cargo", "metadata", ...flags, "--manifest-path", "modules/Cargo.toml");
	/** @type {{ name: string, source: string | null, license: string, manifest_path: string }[]} */
	const crates = JSON.parse(metadata ?? "").packages;
	const notices = crates
		.filter(({ source }) => source)
		.map(({ name, license, manifest_path }) => {
			const folder = dirname(manifest_path);
			const texts = readdirSync(folder, { recursive: true, encoding: "utf8" })
				.filter((file) => /^(LICEN[CS]E|NOTICE)/.test(file) && file !== "LICENSES")
				.map((file) => readFileSync(join(folder, file), "utf8"));
			return [`==== ${name} (${license}) ====`, ...texts].join("\n\n");
		});
	return notices.join("\n\n");
}
