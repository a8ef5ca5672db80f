// The code samples of a Markdown page. A comment `// → text` states a line that a sample prints.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/process.mjs";

export function samplesOf(page) {
	const blocks = readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```/gms);
	return Array.from(blocks, ([, code]) => ({
		code,
		/** A first line such as `// worker.js` makes the sample a file that others use. */
		file: code.match(/^\/\/ (\S+\.js)\n/)?.[1],
		prints: Array.from(code.matchAll(/\/\/ → (.*)/g), ([, line]) => line),
	}));
}
