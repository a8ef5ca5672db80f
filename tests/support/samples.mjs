// The code samples of a Markdown page. A comment `// → text` states a line that a sample prints.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/process.mjs";

export function samplesOf(page, language = "js") {
	const text = readFileSync(join(root, page), "utf8");
	const blocks = text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"));
	return Array.from(blocks, ({ 1: code, index }) => ({
		code,
		heading: [...text.slice(0, index).matchAll(/^#+ (.*)/gm)].at(-1)[1],
		/** A first line such as `// worker.js` makes the sample a file that others use. */
		file: code.match(/^\/\/ (\S+\.js)\n/)?.[1],
		prints: Array.from(code.matchAll(/(?:\/\/|#) → (.*)/g), ([, line]) => line),
	}));
}

/** The first sample under a heading of the cookbook. */
export const recipe = (title, language) =>
	samplesOf("docs/recipes.md", language).find(({ heading }) => heading === title);
