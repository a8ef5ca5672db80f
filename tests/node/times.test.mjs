// CF times, against cftime in every calendar.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeTimes, encodeTimes } from "zarr-scale-offset/dataset";
import { readFixture } from "../support/fixtures.mjs";
import { failure } from "../support/helpers.mjs";

// A zone that would show, were the machine's own ever used.
process.env.TZ = "America/New_York";

test("times are spelled as cftime spells them, and go back", () => {
	for (const [name, { attrs, values, labels }] of Object.entries(readFixture("times.json"))) {
		const isWhole = typeof values[0] === "string";
		const numbers = (isWhole ? BigInt64Array : Float64Array).from(values);
		assert.deepEqual(decodeTimes(numbers, attrs), labels, name);
		if (isWhole) assert.deepEqual(encodeTimes(labels, attrs), numbers, name);
	}
});

test("nanoseconds are exact, and what is missing is null", () => {
	const attrs = { units: "nanoseconds since 1970-01-01", _FillValue: -9 };
	const values = BigInt64Array.of(2n ** 63n - 1n, -1n, -(2n ** 63n));
	// NumPy's last time.
	const labels = ["2262-04-11T23:47:16.854775807Z", "1969-12-31T23:59:59.999999999Z", null];
	assert.deepEqual(decodeTimes(values, attrs), labels);
	assert.deepEqual(encodeTimes(labels, attrs), values);
	for (const [_FillValue, masked] of [
		["AAAAAICHw8A=", Float64Array.of(-9999)],
		[-999.9, Float32Array.of(-999.9)],
	]) {
		assert.deepEqual(decodeTimes(masked, { ...attrs, _FillValue }), [null]);
	}
	assert.deepEqual(decodeTimes([-9, Number.NaN], attrs), [null, null]);
});

test("one time may be spelled in many ways", () => {
	const labels = [
		"2026-12-24T06",
		"2026-12-24 06:00:00.000",
		"2026-12-24T01:00-05:00",
		"20261224T0600Z",
		new Date(Date.UTC(2026, 11, 24, 6)),
	];
	for (const units of [
		"hours since 2026-12-24",
		" Hr  since 2026-12-24T00:00:00+00:00 ",
		"h since 2026-12-24 0:0 UTC",
		"hour since 2026-12-24 05:30 +5:30",
	]) {
		assert.deepEqual([...encodeTimes(labels, { units })], Array(5).fill(6n), units);
	}
});

test("what is no time is refused with the reason", () => {
	const units = "days since 2000-01-01";
	for (const [label, code, message] of [
		["12/24/2026", "invalid_input", /ISO 8601/],
		["2026-2-3", "invalid_input", /ISO 8601/],
		[20261224, "invalid_input", /ISO 8601/],
		[new Date(Number.NaN), "invalid_input", /ISO 8601/],
		["2026-02-30", "invalid_input", /standard calendar has no/],
		["1582-10-10", "invalid_input", /standard calendar has no/],
		["2026-12-24T06:00", "inexact", /not a whole number of days/],
	]) {
		assert.throws(() => encodeTimes([label], { units }), failure(code, message));
	}
	for (const [attrs, message] of [
		[{ units: "months since 2000-01-01" }, /fixed length/],
		[{ units: "days since the flood" }, /names no date/],
		[{ units, calendar: "martian" }, /martian/],
		[{ units: "K" }, /hours since/],
	]) {
		assert.throws(() => decodeTimes([0], attrs), failure("invalid_config", message));
	}
	for (const value of [9.97e36, Infinity, 2n ** 62n]) {
		assert.throws(() => decodeTimes([value], { units }), failure("out_of_range", /_FillValue/));
	}
});
