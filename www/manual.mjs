// The README and the docs as web pages, so that the manual goes wherever the demo does.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import { root } from "../scripts/process.mjs";

const IS_WEB_OR_HEADING = /^(https?:|#)/;
const MARKDOWN = /\.md(?=#|$)/;

/** @param {string} path A Markdown file, from the project's root. */
function render(path) {
	const marked = new Marked(gfmHeadingId(), {
		renderer: {
			link({ href, tokens }) {
				if (IS_WEB_OR_HEADING.test(href)) return false;
				const text = this.parser.parseInline(tokens);
				// Source files are not copied, so a link to one is left as text.
				return MARKDOWN.test(href)
					? `<a href="${href.replace(MARKDOWN, ".html")}">${text}</a>`
					: text;
			},
		},
	});
	const markdown = readFileSync(join(root, path), "utf8");
	const top = posix.relative(posix.dirname(`/manual/${path}`), "/");
	return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${markdown.match(/^# (.*)/)?.[1]}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${top}/style.css">
<body class="manual">
<nav><a href="${top}/index.html">Demo</a> <a href="${top}/manual/README.html">Manual</a></nav>
<main>${marked.parse(markdown)}</main>`;
}

/** @param {string} folder */
export function writeManual(folder) {
	cpSync(join(root, "docs"), join(folder, "docs"), {
		recursive: true,
		filter: (path) => !MARKDOWN.test(path),
	});
	const docs = readdirSync(join(root, "docs"), { recursive: true }).map((name) => `docs/${name}`);
	for (const path of [...readdirSync(root), ...docs].filter((path) => MARKDOWN.test(path))) {
		writeFileSync(join(folder, path.replace(MARKDOWN, ".html")), render(path));
	}
}
