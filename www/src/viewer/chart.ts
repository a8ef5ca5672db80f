/** A line chart. It is loaded when a cell is first picked, because Plot is large. */

import * as Plot from "@observablehq/plot";
import { least } from "d3-array";
import { type Axis, dateAt, labelAt } from "../data/axis.ts";
import { textOf, type Values, valueAt } from "../data/values.ts";
import type { Size } from "../hooks.ts";
import { valueIn } from "../map/readout.ts";

interface Options extends Size {
	along: Axis;
	values: Values;
	units: string;
	/** The index that the map shows. */
	current: number | undefined;
	onChoose: ((index: number) => void) | undefined;
}

const MOST_DOTS = 60;

export function chart({ along, values, units, current, onChoose, width, height }: Options) {
	const steps = Array.from({ length: along.size }, (_, index) => ({
		index,
		x:
			labelAt(along, index) === "missing"
				? Number.NaN
				: Number(along.coordinates?.[index] ?? index),
		y: Number(valueAt(values, index)),
		text: `${labelAt(along, index) ?? index}: ${valueIn(values, index, units)}`,
	}));
	const largest = steps.reduce((most, { y }) => Math.max(most, Math.abs(y) || 0), 0);
	const digits = Math.min(14, Math.round(largest).toLocaleString("en").length + 3);
	type Step = (typeof steps)[number];
	// Ticks sit on steps and are spelled as the slider spells them, so they suit every calendar.
	const isPlaced = ({ x }: Step) => !Number.isNaN(x);
	const ticks = [steps.find(isPlaced), steps.findLast(isPlaced)].filter((step) => !!step);
	const isDated = along.coordinates && dateAt(along, ticks[0]?.x ?? 0) !== undefined;
	const isNamed = isDated || along.names;
	const tick = (step: Step, textAnchor: "start" | "end") =>
		Plot.axisX([step.x], { tickFormat: () => labelAt(along, step.index), textAnchor });
	const point = { x: "x", y: "y" };

	const element = Plot.plot({
		width,
		height,
		marginLeft: Math.max(48, 7 * digits),
		marginRight: 12,
		marginTop: 22,
		marginBottom: isNamed ? 22 : 34,
		ariaLabel: `${steps.length} values, from ${ticks.map(({ text }) => text).join(" to ")}`,
		x: {
			label: isNamed ? null : textOf(along.attributes.units) || along.name,
			labelArrow: false,
			ticks: 4,
		},
		y: { label: units, labelArrow: false, grid: true, nice: true, ticks: 4 },
		marks: [
			isNamed && ticks.map((step, end) => tick(step, end ? "end" : "start")),
			Plot.ruleX(
				steps.filter(({ index }) => index === current),
				{ x: "x", strokeDasharray: "3 3" },
			),
			Plot.line(steps, { ...point, stroke: "var(--accent)" }),
			steps.length <= MOST_DOTS &&
				Plot.dot(steps, { ...point, r: 2.5, fill: "var(--accent)", title: "text" }),
			Plot.tip(steps, Plot.pointerX({ ...point, title: "text", fill: "var(--card)" })),
		].map((mark) => mark || null),
	});
	element.setAttribute("role", "img");
	// Plot labels its layers for styling, which ARIA does not allow of a plain group.
	for (const layer of element.children) layer.ariaHidden = "true";
	// A press would make Plot's pointer stick to its step, and deaf to the next click.
	element.addEventListener("pointerdown", (event) => event.stopImmediatePropagation(), {
		capture: true,
	});
	element.addEventListener("click", (event) => {
		const offset = (event as MouseEvent).clientX - element.getBoundingClientRect().left;
		const x = element.scale("x")?.invert?.(offset);
		const nearest = least(steps, (step) => Math.abs(step.x - x));
		if (nearest) onChoose?.(nearest.index);
	});
	return element;
}
