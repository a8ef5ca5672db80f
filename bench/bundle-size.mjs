import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../scripts/process.mjs";

export const SIZE_BUDGET = 64_000;

/**
 * The minified bundle of a program that imports these names, and its gzipped size in bytes.
 * @param {string | string[]} names
 */
export async function bundleOf(names) {
	const { outputFiles } = await build({
		stdin: { contents: `export { ${names} } from "zarr-scale-offset"`, resolveDir: root },
		bundle: true,
		minify: true,
		format: "esm",
		write: false,
	});
	return { code: outputFiles[0].text, gzipped: gzipSync(outputFiles[0].contents).length };
}
