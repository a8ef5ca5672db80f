// What the package exports, and what a bundle of it holds.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import binaryen from "binaryen";
import * as product from "zarr-scale-offset";
import { bundleOf, SIZE_BUDGET } from "../../bench/bundle-size.mjs";
import { failure, PACKED } from "../support/helpers.mjs";

test("the exports are these", () => {
	assert.deepEqual(Object.keys(product), [
		"CastValue",
		"CodecError",
		"FixedScaleOffset",
		"ScaleOffset",
		"createChain",
		"describe",
		"init",
		"isScalar",
		"planPacking",
		"recycle",
		"register",
		"withScaleOffset",
	]);
});

test("init takes the exported binary once it is compiled, and can be repeated", async () => {
	const bytes = readFileSync(new URL(import.meta.resolve("zarr-scale-offset/wasm")));
	await assert.rejects(product.init(bytes), failure("invalid_input", /WebAssembly.Module/));
	const empty = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
	await assert.rejects(product.init(empty), failure("invalid_input"));
	await Promise.all([product.init(), product.init(new WebAssembly.Module(bytes)), product.init()]);
	assert.equal(product.createChain({ dataType: "float32", codecs: PACKED }).encode(291.37), 1822);
});

test("a bundle of register keeps to the size budget", async () => {
	const { gzipped } = await bundleOf("register");
	assert.ok(gzipped <= SIZE_BUDGET, `${gzipped} bytes`);
});

test("the wrapper, its parser, CF and the planner drop out of a bundle that does not import them", async () => {
	const [small, whole] = [
		await bundleOf("register"),
		await bundleOf("register, withScaleOffset, planPacking"),
	];
	for (const mark of [
		"is not valid JSON",
		"Quoted object key",
		"_packing",
		"_ARRAY_DIMENSIONS",
		"storedType: string",
		"scanBlock",
	]) {
		assert.deepEqual([small.code.includes(mark), whole.code.includes(mark)], [false, true], mark);
	}
});

test("the module uses nothing that breaks bundlers or strict pages", async () => {
	const { code } = await bundleOf(Object.keys(product));
	assert.doesNotMatch(code, /\bfetch\(|\bimport\(|import\.meta|\beval\(|new Function|\brequire\(/);
});

// V8 inlines such a call, and Node 20 aborts if the caller is deoptimised while it is under way.
test("no wasm export returns a lone reference", () => {
	const module = binaryen.readBinary(
		readFileSync(new URL("../../dist/core.wasm", import.meta.url)),
	);
	const functions = Array.from({ length: module.getNumExports() }, (_, index) =>
		binaryen.getExportInfo(module.getExportByIndex(index)),
	).filter(({ kind }) => kind === binaryen.ExternalFunction);
	assert.ok(functions.length > 0);
	for (const { name, value } of functions) {
		const { results } = binaryen.getFunctionInfo(module.getFunction(value));
		assert.notEqual(results, binaryen.externref, name);
	}
});
