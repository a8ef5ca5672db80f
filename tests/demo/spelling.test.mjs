// The page's pure readers of text, which need no browser: CF times and addresses.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/process.mjs";
import { readFixture } from "../support/fixtures.mjs";

async function load(path) {
	const entryPoints = [join(root, "www", "src", path)];
	const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
	return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

const { formatTime } = await load("data/dates.ts");
const { rootOf } = await load("data/address.ts");

test("times are cftime's, in every calendar", () => {
	for (const [value, units, calendar, expected] of readFixture("demo.json").dates) {
		const short = expected.replace(/ 00:00:00$|:00$/, "");
		assert.equal(formatTime(value, units, calendar), short, `${value} ${units}, ${calendar}`);
	}
});

test("what is no time gets no date", () => {
	for (const [value, units, calendar] of [
		[1, "months since 2000-01-01", ""],
		[1, "days", ""],
		[1, "days since 2000-01-01", "martian"],
		[Number.NaN, "days since 2000-01-01", ""],
		[9.97e36, "days since 2000-01-01", ""],
	]) {
		assert.equal(formatTime(value, units, calendar), undefined);
	}
});

test("an address is completed to the root of a store", () => {
	const page = "https://site.invalid/demo/#url=x";
	for (const [address, expected] of [
		["data.invalid/a.zarr", "https://data.invalid/a.zarr/"],
		["data.invalid:8443/a.zarr/zarr.json", "https://data.invalid:8443/a.zarr/"],
		["localhost:8000/a.zarr/.zarray", "http://localhost:8000/a.zarr/"],
		["https://data.invalid/a.zarr//?key=1#top", "https://data.invalid/a.zarr/?key=1"],
		["sample.zarr", "https://site.invalid/demo/sample.zarr/"],
		["/stores/a", "https://site.invalid/stores/a/"],
	]) {
		assert.equal(rootOf(address, page).href, expected);
	}
	assert.throws(() => rootOf("http://data.invalid/a.zarr", page), /may not read from http/);
	assert.throws(() => rootOf("file:///a.zarr", page), /open a folder/);
	assert.throws(() => rootOf("https://[", page), /is not a web address/);
});
