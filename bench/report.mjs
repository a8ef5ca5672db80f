// Lays measurements out as Markdown, and holds each against its target.

import { SIZE_BUDGET } from "./bundle-size.mjs";
import { HEADLINE, WORKLOADS } from "./workloads.mjs";

/**
 * @typedef {"ours" | "recycling" | "theirs" | "loop" | "copy" | "encode" | "differing"} Figure
 * @typedef {Required<import("./measure.mjs").Case> & Record<Figure, number>} Measured
 * @typedef {{ runtime: string, cases: Measured[], pairs?: Measured[], startUp?: number }} Result
 * @typedef {[target: string, measured: string, isMet: boolean]} Verdict
 * @typedef {(what: string, value: number, limit: number, where?: string) => Verdict} Judge
 */

/** @param {number | undefined} nanoseconds */
const time = (nanoseconds) => nanoseconds?.toFixed(2) ?? "–";
/** @param {number} ratio */
const times = (ratio) => (Number.isFinite(ratio) ? `${ratio.toFixed(ratio < 10 ? 2 : 1)}×` : "–");
/** @param {string[]} cells */
const row = (cells) => `| ${cells.join(" | ")} |`;
/** @type {(head: string[], rows: string[][]) => string} */
const table = (head, rows) => [row(head), row(head.map(() => "---")), ...rows.map(row)].join("\n");

/** @type {(result: Result, side?: number) => Measured} */
const headline = ({ cases }, side = 512) =>
	cases.filter((c) => c.name === HEADLINE && c.side === side && !c.whole)[0];

const COLUMNS = [
	"This package",
	"With `recycle`",
	"zarrita",
	"JS loop",
	"Copy",
	"zarrita ÷ ours",
	"Ours ÷ copy",
];
/** @param {Measured} c */
const columns = (c) => [
	...[c.ours, c.recycling, c.theirs, c.loop, c.copy].map(time),
	times(c.theirs / c.ours),
	times(c.ours / c.copy),
];

/** @param {Result[]} results */
export function headlineTable(results) {
	return table(
		["Runtime", ...COLUMNS],
		results.map((r) => [r.runtime, ...columns(headline(r))]),
	);
}

/** @param {Result} result */
function workloadTable({ cases }) {
	/** @param {Measured} measured */
	const label = ({ name, side, whole }) =>
		whole
			? `${name}, \`zarr.get\` of ${side}² in zstd`
			: `${name}${side === 512 ? "" : `, ${side}²`}`;
	return table(
		["Workload", ...COLUMNS, "Encode ÷ copy", "zarrita differs"],
		cases.map((c) => [
			label(c),
			...columns(c),
			times(c.encode / c.copy),
			Number.isFinite(c.differing) ? `${(100 * c.differing).toFixed(0)}%` : "–",
		]),
	);
}

/** @type {(result: Result) => Verdict[]} */
function targets(result) {
	const main = headline(result);
	/** @type {Judge} */
	const atMost = (what, value, limit, where = "") => [
		`${what}, at most ${limit}×`,
		times(value) + where,
		value <= limit,
	];
	/** @type {Judge} */
	const atLeast = (what, value, limit, where = "") => [
		`${what}, at least ${limit}×`,
		times(value) + where,
		value >= limit,
	];
	/** @type {(list: Measured[], cost: (c: Measured) => number) => Measured} */
	const worst = (list, cost) => list.reduce((a, b) => (cost(b) > cost(a) ? b : a));
	const large = headline(result, 2048);
	const growth = atMost(
		"Growth from 512² to 2048² ÷ the copy's",
		large.ours / main.ours / (large.copy / main.copy),
		1,
	);
	if (result.runtime.startsWith("Chromium")) {
		return [
			atMost("Headline ÷ copy", main.ours / main.copy, 1.5),
			atLeast("zarrita ÷ headline with `recycle`", main.theirs / main.recycling, 15),
			growth,
		];
	}
	const { pairs, startUp } = result;
	if (!pairs || !startUp) return [];
	const all = result.cases.filter((c) => c.side === 512);
	const decoding = worst(all, (c) => c.ours / c.copy);
	/** @param {number} limit */
	const encoding = (limit) => {
		const group = all.filter((c) => c.encode && (WORKLOADS[c.name].encodeLimit ?? 3) === limit);
		const slowest = worst(group, (c) => c.encode / c.copy);
		const what = limit === 3 ? "Slowest encoding ÷ copy" : "The same for float16, bfloat16 and CF";
		return atMost(what, slowest.encode / slowest.copy, limit, ` (${slowest.name})`);
	};
	const pair = worst(pairs, (c) => c.ours / c.theirs);
	const slower = pairs.filter((c) => c.ours > c.theirs).length;
	const small = headline(result, 64);
	return [
		atLeast("zarrita ÷ headline", main.theirs / main.ours, 12),
		atMost("Headline ÷ copy", main.ours / main.copy, 2),
		atMost("Slowest decoding ÷ copy", decoding.ours / decoding.copy, 3, ` (${decoding.name})`),
		encoding(3),
		encoding(6),
		atLeast(
			"zarrita ÷ ours on the worst pair of types",
			pair.theirs / pair.ours,
			1,
			` (${pair.stored} → ${pair.dataType}; ${slower} of ${pairs.length} slower)`,
		),
		growth,
		atLeast("zarrita ÷ headline at 64²", small.theirs / small.ours, 5),
		["Import to first chunk, at most 25 ms", `${startUp.toFixed(1)} ms`, startUp <= 25],
	];
}

/** @type {(results: Result[], gzipped: number, machine: string) => string} */
export function report(results, gzipped, machine) {
	const size = [
		"Any",
		"Bundle of `register`, at most 64 kB gzipped",
		`${(gzipped / 1000).toFixed(1)} kB`,
		gzipped <= SIZE_BUDGET,
	];
	const rows = [...results.flatMap((r) => targets(r).map((cells) => [r.runtime, ...cells])), size];
	return [
		`Measured on ${machine}. Times are nanoseconds per element.`,
		`### Headline: ${HEADLINE} with a NaN code, 512²`,
		headlineTable(results),
		"### Targets",
		table(
			["Runtime", "Target", "Measured", "Result"],
			rows.map((r) => r.with(3, r[3] ? "met" : "**missed**").map(String)),
		),
		...results.flatMap((result) => [`### ${result.runtime}`, workloadTable(result)]),
	].join("\n\n");
}
