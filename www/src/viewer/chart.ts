/** A line chart. It is loaded when a cell is first picked, because Plot is large. */

import * as Plot from "@observablehq/plot";
import { type Axis, dateAt, labelAt } from "../data/axis.ts";
import { indicesOf, type Span } from "../data/field.ts";
import { textOf, type Values, valueAt } from "../data/values.ts";
import type { Size } from "../hooks.ts";
import { valueIn } from "../map/readout.ts";

interface Options extends Size {
	along: Axis;
	span: Span;
	values: Values;
	units: string;
	/** The index that the map shows. */
	current: number;
	onChoose(index: number): void;
}

const MOST_DOTS = 60;

export function chart({ along, span, values, units, current, onChoose, width, height }: Options) {
	const steps = indicesOf(span).map((index, position) => ({
		index,
		x: Number(along.coordinates?.[index] ?? index),
		y: Number(valueAt(values, position)),
		text: `${labelAt(along, index) ?? index}: ${valueIn(values, position, units)}`,
	}));
	type Step = (typeof steps)[number];
	// Ticks sit on steps and are spelled as the slider spells them, so they suit every calendar.
	const ticks = [steps[0], steps.at(-1)].filter((step) => !!step);
	const isDated = along.coordinates && dateAt(along, ticks[0]?.x ?? 0) !== undefined;
	const isNamed = isDated || along.names;
	const tick = (step: Step, textAnchor: "start" | "end") =>
		Plot.axisX([step.x], { tickFormat: () => labelAt(along, step.index), textAnchor });
	const point = { x: "x", y: "y" };

	const element = Plot.plot({
		width,
		height,
		marginLeft: 48,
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
	element.addEventListener("click", () => element.value && onChoose((element.value as Step).index));
	return element;
}
