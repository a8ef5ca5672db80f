/** "Race": starts the worker, and draws what it measured. */

import { byId, create, setText } from "./dom.ts";
import type { Packed } from "./pack.ts";
import type { Entry, Outcome } from "./race-worker.ts";

const LANES = [
	["zarrita", "zarrita's codecs"],
	["ours", "This package"],
	["recycling", "… with recycle"],
	["copy", "A plain copy"],
] as const;

let worker: Worker | undefined;
let timer: number | undefined;

function draw({ times, differing, refusal }: Outcome, count: number): void {
	const slowest = Math.max(...Object.values(times));
	const cells = LANES.flatMap(([name, label]) => {
		const time = times[name];
		const isOurs = name === "ours" || name === "recycling";
		const bar = create("div", { className: isOurs ? "bar ours" : "bar" });
		bar.style.width = `${(100 * (time ?? 0)) / slowest}%`;
		const figure = time === undefined ? "cannot read it" : `${time.toFixed(2)} ns`;
		return [create("span", {}, label), create("div", {}, bar), create("span", {}, figure)];
	});
	byId("bars").replaceChildren(...cells);
	const ratio = ((times.zarrita ?? 0) / (times.ours ?? 1)).toFixed(1);
	const [some, all] = [differing ?? 0, count].map((number) => number.toLocaleString("en"));
	const comparison = refusal
		? `zarrita's own codecs refuse this packing: ${refusal}`
		: `zarrita's own codecs take ${ratio}× as long, and ${some} of their ${all} values differ from ours.`;
	setText("verdict", `Times are per value. ${comparison}`);
}

/** Races a packing once the settings have rested for `delay` milliseconds. */
export function startRace(packed: Packed | undefined, delay: number): void {
	worker?.terminate();
	clearTimeout(timer);
	byId("race").hidden = false;
	byId("bars").classList.add("stale");
	setText("verdict", packed ? "Measuring…" : "Correct the settings above to race them.");
	if (!packed) return;
	const entry: Entry = {
		plan: packed.plan,
		codes: packed.codes,
		count: packed.result.values.length,
	};
	timer = setTimeout(() => {
		// A fresh worker each time, so that zarrita's loops are compiled for this one type.
		worker = new Worker(new URL("race-worker.js", import.meta.url), { type: "module" });
		worker.onmessage = ({ data }) => {
			byId("bars").classList.remove("stale");
			draw(data, entry.count);
		};
		worker.onerror = ({ message }) => setText("verdict", `The race failed: ${message}`);
		worker.postMessage(entry);
	}, delay);
}
