// Runs and type-checks the manual's code samples, and runs the example behind `npm start`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../../scripts/process.mjs";
import { ensurePackages, obtainPython } from "../../scripts/toolchain.mjs";
import { skip } from "../support/chromium.mjs";
import { samplesOf } from "../support/samples.mjs";
import { createSite } from "../viewers/site.mjs";

ensurePackages(join(root, "tests", "docs"));
const site = await createSite("samples");
const { folder } = site;
after(site.close);

const python = obtainPython();
const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", ...docs.map((name) => `docs/${name}`)];

/** The lines that a program prints. It must succeed. */
async function linesOf(program, ...args) {
	const running = promisify(execFile)(program, args, {
		cwd: folder,
		env: { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined },
	});
	const { stdout } = await running.catch(({ message, stdout }) => assert.fail(message + stdout));
	return stdout.split("\n").slice(0, -1);
}

function run(program, file, code) {
	writeFileSync(join(folder, file), code);
	return linesOf(program, file);
}

async function inChromium(code, workers) {
	await site.build(`${code}\nglobalThis.hasRun = true;`, workers);
	return site.visit("", (page, logged) =>
		page.waitForFunction("globalThis.hasRun").then(() => logged),
	);
}

for (const page of PAGES) {
	const samples = samplesOf(page);
	const files = samples.filter(({ file }) => file);
	// The runtime matrix runs the one file that no sample here uses, in workerd.
	for (const { code, heading, prints } of samples.filter(({ file }) => !file)) {
		const used = files.filter(({ file }) => code.includes(file));
		const isForBrowser = used.length > 0 || /\bdocument\.|"map"/.test(code);
		test(`${page}: ${heading}`, { skip: isForBrowser && skip }, async () => {
			for (const { file, code } of used) writeFileSync(join(folder, file), code);
			const whole = `const url = "${site.urlOf(code.includes('"rain"') ? "v3" : "ocean")}";\n${code}`;
			const workers = used.map(({ file }) => file);
			const running = isForBrowser
				? inChromium(whole, workers)
				: run(process.execPath, "sample.js", whole);
			assert.deepEqual(await running, prints);
		});
	}
	// These open what the page's other samples wrote.
	for (const { code, heading, prints } of samplesOf(page, "python")) {
		test(`${page}: ${heading}, in Python`, { skip: !python && "install micromamba" }, async () => {
			assert.deepEqual(await run(python, "sample.py", code), prints);
		});
	}
}

const COMPILERS = { "the project's TypeScript": ".", "TypeScript 5.9": "tests/docs" };
for (const [compiler, home] of Object.entries(COMPILERS)) {
	test(`every sample satisfies ${compiler}, under strict`, async () => {
		writeFileSync(join(folder, "url.d.ts"), "declare const url: string;");
		const files = PAGES.flatMap((page) =>
			[...samplesOf(page), ...samplesOf(page, "ts")].map(({ code, heading }, position) => {
				const name = `${basename(page, ".md")}-${position}-${heading.replace(/\W+/g, "-")}.ts`;
				writeFileSync(join(folder, name), `${code}\nexport {};`);
				return name;
			}),
		);
		const compilerOptions = {
			...{ strict: true, noEmit: true, skipLibCheck: true, noUncheckedSideEffectImports: true },
			...{ target: "es2022", module: "preserve", lib: ["esnext", "dom"], types: ["node"] },
		};
		const project = JSON.stringify({ compilerOptions, files: ["url.d.ts", ...files] });
		writeFileSync(join(folder, "samples.json"), project);
		await linesOf(join(root, home, "node_modules", ".bin", "tsc"), "--project", "samples.json");
	});
}

test("the example packs the real grid within its guarantee", async () => {
	const example = join(root, "examples", "pack-precipitation.mjs");
	const printed = (await linesOf(process.execPath, example)).join("\n");
	assert.match(printed, /120,960 bytes as uint16, from 241,920/);
	const [, largest] = printed.match(/largest error +([\d.]+) mm/);
	// The grid runs from 0 to 20,195 mm, over 65,534 steps.
	assert.ok(Math.abs(largest / (20195 / 65534 / 2) - 1) < 0.03, largest);
});
