import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports what these modules of js/ export, which the package does not. */
export async function internals(...modules) {
	const { outputFiles } = await build({
		stdin: {
			contents: modules.map((name) => `export * from "./${name}.ts";`).join(""),
			resolveDir: fileURLToPath(new URL("../../js", import.meta.url)),
		},
		bundle: true,
		format: "esm",
		target: "es2022",
		write: false,
	});
	return import(
		`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
	);
}
