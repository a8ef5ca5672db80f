// wasm-bindgen ends each import's name with a hash, in the binary and again in the bindings. Hashes
// do not compress, so these cost a bundle more than a kernel does.

import { readFileSync, writeFileSync } from "node:fs";

const HASHED_NAME = /\b__(wbg|wbindgen)_\w+_[0-9a-f]{16}\b/g;

/**
 * Gives the imports the same short names in all of these text files.
 * @param {string[]} paths
 */
export function shortenImports(...paths) {
	/** @type {Map<string, string>} */
	const names = new Map();
	/** @param {string} long */
	const shorten = (long) => {
		const short = names.get(long) ?? `import${names.size}`;
		names.set(long, short);
		return short;
	};
	for (const path of paths) {
		writeFileSync(path, readFileSync(path, "utf8").replace(HASHED_NAME, shorten));
	}
}
