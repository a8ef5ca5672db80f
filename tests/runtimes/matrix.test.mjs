// The packed tarball, with no special configuration, decodes Python's chunk in every runtime.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { BROWSERS, visit } from "../../scripts/browsers.mjs";
import { root } from "../../scripts/process.mjs";
import { serve } from "../../scripts/serve.mjs";
import { NODE_VERSIONS, obtainNode } from "../../scripts/toolchain.mjs";
import { fromBase64, STORES, storeOf } from "../support/fixtures.mjs";
import { samplesOf } from "../support/samples.mjs";
import { execute, install, pack, scratch } from "./install.mjs";

const fixture = STORES["float32 as int16"];
const store = storeOf(fixture);
const expected = [...fromBase64(fixture.expected)];
// The first row of the first chunk, and the next; together more than one SIMD group.
const chunk = [...store.get("/c/0/0").subarray(0, 36)];
const expectedChunk = [...expected.slice(0, 36), ...expected.slice(44, 80)];

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const OLDEST_ZARRITA = manifest.peerDependencies.zarrita.match(/>=(\S+)/)[1];
const NEWEST_ZARRITA = manifest.devDependencies.zarrita.replace("^", "");
const { tarball, files } = pack();

function createApp(name, ...packages) {
	const folder = install(name, ...packages);
	cpSync(new URL("app", import.meta.url), folder, { recursive: true });
	const { codecs } = JSON.parse(fixture.files["/zarr.json"].text);
	const exported = {
		files: [...store].map(([key, bytes]) => [key, [...bytes]]),
		chunk,
		codecs,
		expected,
	};
	const lines = Object.entries(exported).map(
		([key, value]) => `export const ${key} = ${JSON.stringify(value)};`,
	);
	writeFileSync(join(folder, "fixture.js"), lines.join("\n"));
	return folder;
}

const app = createApp("app", tarball, `zarrita@${NEWEST_ZARRITA}`);
const printed = (folder, ...command) => JSON.parse(execute(folder, ...command).stdout);

function writePage(name, script) {
	writeFileSync(
		join(app, name),
		`<!doctype html><script type="module" src="./${script}"></script>`,
	);
}

function assertRunsReadme(folder) {
	const samples = samplesOf("README.md").filter(({ prints }) => prints.length > 0);
	assert.notEqual(samples.length, 0);
	for (const { code, prints } of samples) {
		writeFileSync(join(folder, "readme.js"), code);
		assert.deepEqual(
			execute(folder, process.execPath, "readme.js").stdout.trim().split("\n"),
			prints,
		);
	}
}

test("the tarball holds only what users need, and runs the README's example", () => {
	const needed =
		/^(package\.json|README\.md|LICENSE|dist\/(index\.js|workerd\.js|core\.wasm|LICENSE.*|types\/.*\.d\.ts))$/;
	assert.deepEqual(
		files.filter((path) => !needed.test(path)),
		[],
	);
	assert.equal(manifest.dependencies, undefined);
	assertRunsReadme(app);
});

test("installing from a git URL builds the package", () => {
	// A repository of the working tree, so that uncommitted changes are tested too.
	const repository = join(scratch, "repository");
	const filter = (path) =>
		!/^\/?(\.git|target|dist|out|www\/dist|js\/generated)$|node_modules$/.test(
			path.slice(root.length),
		);
	cpSync(root, repository, { recursive: true, filter });
	const identity = [
		"-c",
		"user.name=Test",
		"-c",
		"user.email=test@example.org",
		"-c",
		"commit.gpgsign=false",
	];
	for (const command of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]]) {
		execute(repository, "git", ...command);
	}
	assertRunsReadme(install("from-git", `git+file://${repository}`, `zarrita@${NEWEST_ZARRITA}`));
});

test("publint and arethetypeswrong pass", () => {
	execute(app, "publint", "run", tarball, "--strict");
	// The package is ESM, and its binary is not a module with types.
	execute(app, "attw", tarball, "--profile", "esm-only", "--exclude-entrypoints", "wasm");
});

test("a strict TypeScript program compiles without a cast", () => {
	// By its path, because arethetypeswrong brings an older tsc.
	const tsc = [
		join(root, "node_modules", ".bin", "tsc"),
		"--strict",
		"--noEmit",
		"--target",
		"es2022",
	];
	// zarrita's dependencies have declarations that nodenext rejects. Ours are checked on their own.
	execute(app, ...tsc, "--module", "nodenext", "--lib", "es2022,dom", "--skipLibCheck", "typed.ts");
	execute(app, ...tsc, "--module", "preserve", "--lib", "esnext,dom", "typed.ts");
	writeFileSync(join(app, "alone.ts"), 'export * from "zarr-scale-offset";');
	execute(app, ...tsc, "--module", "nodenext", "--lib", "es2022", "alone.ts");
});

for (const version of NODE_VERSIONS) {
	const node = obtainNode(version);
	test(`Node ${version}, and a worker thread`, { skip: !node && "install micromamba" }, () => {
		assert.deepEqual(printed(app, node, "print.js"), expected);
		assert.deepEqual(printed(app, node, "thread.js"), expected);
	});
}

test("Deno, with no permissions", () =>
	assert.deepEqual(printed(app, "deno", "run", "print.js"), expected));
test("Bun", () => assert.deepEqual(printed(app, "bun", "--no-install", "print.js"), expected));
test("Vitest", () =>
	assert.match(execute(app, "vitest", "run", "--globals").stdout, /Tests +1 passed/));

test("the oldest zarrita of the peer range works, and an older one fails clearly", () => {
	const oldest = createApp("oldest", tarball, `zarrita@${OLDEST_ZARRITA}`);
	assert.deepEqual(printed(oldest, process.execPath, "print.js"), expected);
	assertRunsReadme(oldest);
	const tooOld = createApp("too-old", tarball, "zarrita@0.6.2", "--legacy-peer-deps");
	assert.throws(
		() => printed(tooOld, process.execPath, "print.js"),
		/CodecError: .*upgrade to zarrita 0\.7\.1/,
	);
});

test("without SIMD, the error says what is needed", () => {
	// On x86-64, V8 has no wasm SIMD without SSE4.1. Elsewhere, all of wasm is turned off.
	const flag = process.arch === "x64" ? "--no-enable-sse4-1" : "--jitless";
	assert.throws(
		() => printed(app, process.execPath, flag, "print.js"),
		/needs SIMD.*wasm_unavailable/s,
	);
});

async function inWorkerd(contents, conditions) {
	const stdin = {
		contents: `${contents}\nexport { default } from "./in-workerd.js";`,
		resolveDir: app,
	};
	const options = { bundle: true, format: "esm", loader: { ".wasm": "copy" }, assetNames: "core" };
	await build({ ...options, stdin, conditions, outfile: join(app, "workerd", "main.js") });
	const capnp = `using Workerd = import "/workerd/workerd.capnp";
		const config :Workerd.Config = (services = [(name = "main", worker = (
			compatibilityDate = "2025-01-01",
			modules = [
				(name = "main.js", esModule = embed "workerd/main.js"),
				(name = "core.wasm", wasm = embed "node_modules/zarr-scale-offset/dist/core.wasm")
			]))]);`;
	writeFileSync(join(app, "config.capnp"), capnp);
	const { stdout, stderr } = execute(app, "workerd", "test", "config.capnp");
	return JSON.parse((stdout + stderr).match(/^(\[\d|\{).*/m)[0]);
}

test("workerd, by its export condition or by init(module)", async () => {
	assert.deepEqual(await inWorkerd("", ["workerd"]), expected);
	const recipe = samplesOf("docs/recipes.md").find(({ file }) => file === "compiled.js");
	assert.deepEqual(await inWorkerd(recipe.code, []), expected);
	assert.deepEqual(await inWorkerd("", []), { code: "wasm_unavailable" });
});

const BUNDLERS = {
	async "Vite's dev server"() {
		const server = await vite.createServer({
			root: app,
			logLevel: "error",
			server: { host: "127.0.0.1", port: 0 },
		});
		await server.listen();
		return { url: server.resolvedUrls.local[0], close: () => server.close() };
	},
	async "Vite's production build"() {
		await vite.build({ root: app, logLevel: "error" });
		return serve(join(app, "dist"));
	},
	async webpack() {
		const options = {
			mode: "production",
			context: app,
			entry: "./bundled.js",
			output: { path: join(app, "webpack") },
		};
		const stats = await promisify(webpack)(options);
		assert.deepEqual(stats.compilation.errors, []);
		writeFileSync(join(app, "webpack", "index.html"), '<script src="main.js"></script>');
		return serve(join(app, "webpack"));
	},
	async esbuild() {
		const outfile = join(app, "esbuild", "main.js");
		await build({ entryPoints: [join(app, "bundled.js")], bundle: true, minify: true, outfile });
		writeFileSync(join(app, "esbuild", "index.html"), '<script src="main.js"></script>');
		return serve(join(app, "esbuild"));
	},
};
writePage("index.html", "bundled.js");
writePage("bare.html", "bare.js");

const browsers = Object.entries(BROWSERS).map(([name, { obtain, howToGet }]) => [
	name,
	{ skip: !obtain() && howToGet },
]);

for (const [bundler, start] of Object.entries(BUNDLERS)) {
	test(bundler, async (t) => {
		const server = await start();
		t.after(server.close);
		for (const [browser, options] of browsers) {
			await t.test(`in ${browser}`, options, async () =>
				assert.deepEqual(await visit(browser, server.url), expected),
			);
		}
	});
}

async function barePage(browser, policy) {
	const server = await serve(app, { headers: policy ? { "Content-Security-Policy": policy } : {} });
	return visit(browser, `${server.url}bare.html`).finally(server.close);
}

for (const [browser, options] of browsers) {
	test(`a bare module script and a module worker in ${browser}`, options, async () => {
		for (const policy of [undefined, "script-src 'self' 'wasm-unsafe-eval'"]) {
			assert.deepEqual(await barePage(browser, policy), {
				page: expectedChunk,
				worker: expectedChunk,
			});
		}
	});

	test(`a policy that forbids compiling gets advice in ${browser}`, options, async () => {
		const { code, message } = await barePage(browser, "script-src 'self'");
		assert.equal(code, "wasm_unavailable");
		assert.match(message, /add 'wasm-unsafe-eval'/);
	});
}
