// What a page downloads.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../scripts/process.mjs";
import { archive } from "./archives.mjs";

export const SIZE_BUDGETS = { "blosc-lz4": 110_000, zstd: 150_000 };

const OPTIONS = /** @type {const} */ ({ bundle: true, minify: true, format: "esm" });

/**
 * The minified entry of a program that imports these names.
 * @param {string | string[]} names
 */
export async function bundleOf(names) {
	const stdin = { contents: `export { ${names} } from "zarr-scale-offset"`, resolveDir: root };
	const { outputFiles } = await build({
		...OPTIONS,
		stdin,
		write: false,
		external: ["./decoders/*", "./encoders/*"],
	});
	return { code: outputFiles[0].text };
}

/** @param {boolean} withUs */
const page = (withUs) => `
	import * as zarr from "zarrita";
	${withUs ? 'import { register, withScaleOffset } from "zarr-scale-offset";' : ""}
	export async function firstTile(url, fetch) {
		let store = new zarr.FetchStore(url, { fetch });
		${withUs ? "register(zarr.registry); store = withScaleOffset(store, { cf: true });" : ""}
		return zarr.get(await zarr.open(store, { kind: "array" }));
	}`;

/**
 * Builds that page with code splitting, runs it, and adds up the gzipped files that it loaded.
 * @param {keyof typeof SIZE_BUDGETS} compressor
 */
export async function firstTileBytes(compressor, withUs = true) {
	const folder = mkdtempSync(join(tmpdir(), "page-"));
	await build({
		...OPTIONS,
		stdin: { contents: page(withUs), resolveDir: root },
		splitting: true,
		outdir: folder,
		outExtension: { ".js": ".mjs" },
		banner: { js: "globalThis.loaded.push(import.meta.url);" },
	});
	const store = await archive({ shape: [64, 64], chunks: [64, 64], packing: "cf", compressor });
	const files = JSON.stringify([...store].map(([key, bytes]) => [key, [...bytes]]));
	const script = `globalThis.loaded = [];
		const files = new Map(${files});
		const { firstTile } = await import("./stdin.mjs");
		await firstTile("http://localhost/", async ({ url }) => {
			const bytes = files.get(new URL(url).pathname);
			return bytes ? new Response(Uint8Array.from(bytes)) : new Response(null, { status: 404 });
		});
		console.log(JSON.stringify(loaded));`;
	writeFileSync(join(folder, "visit.mjs"), script);
	/** @type {string[]} */
	const loaded = JSON.parse(String(execFileSync(process.execPath, [join(folder, "visit.mjs")])));
	const sizes = loaded.map((url) => gzipSync(readFileSync(new URL(url))).length);
	rmSync(folder, { recursive: true });
	return { bytes: sizes.reduce((a, b) => a + b), files: loaded.map((url) => basename(url)) };
}
