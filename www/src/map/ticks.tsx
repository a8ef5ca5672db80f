/** The coordinates along the edge of a map. */

import { range } from "d3-array";
import { axisBottom, axisLeft } from "d3-axis";
import { scaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { useLayoutEffect, useRef } from "preact/hooks";
import { dateAt, formatDegrees } from "../data/axis.ts";
import type { Ruler } from "./grid.ts";
import type { Viewport } from "./viewport.ts";

interface Props {
	side: "x" | "y";
	ruler: Ruler;
	viewport: Viewport;
	/** In pixels. */
	length: number;
}

const SPACING = { x: 80, y: 55 };
/** Steps of 20° or 50° would miss the meridians and parallels that people know. */
const DEGREES = [15, 30, 60, 90, 180];

const multiplesOf = (step: number, low: number, high: number) =>
	range(Math.ceil(low / step), Math.floor(high / step) + 1).map((count) => count * step);

export function Ticks({ side, ruler, viewport, length }: Props) {
	const group = useRef<SVGGElement>(null);
	useLayoutEffect(() => {
		const { axis, ends, hasCoordinates } = ruler;
		const role = hasCoordinates ? axis.role : "other";
		const isDegrees = role === "latitude" || role === "longitude";
		const whole = scaleLinear(ends);
		const [from, to] = [whole(viewport[side]), whole(viewport[side] + 1 / viewport.zoom)];
		const scale = scaleLinear([from, to], [0, length]);
		const count = Math.max(2, length / SPACING[side]);

		const least = Math.abs(to - from) / (count + 1);
		const step = isDegrees && least > 10 && DEGREES.find((degrees) => degrees >= least);
		const values = step
			? multiplesOf(step, Math.min(from, to), Math.max(from, to))
			: scale.ticks(count).filter((value) => hasCoordinates || Number.isInteger(value));
		const plain = scale.tickFormat(count, hasCoordinates ? undefined : "d");
		const format = (value: number) =>
			isDegrees
				? formatDegrees(role, value)
				: (role === "time" && dateAt(axis, value)) || plain(value);

		const draw = (side === "x" ? axisBottom<number> : axisLeft<number>)(scale);
		draw.tickValues(values).tickFormat(format).tickSizeOuter(0).tickSizeInner(4);
		if (group.current) select(group.current).call(draw);
	}, [side, ruler, viewport, length]);
	return (
		<svg class={`ticks ${side}`} aria-hidden="true">
			<g ref={group} />
		</svg>
	);
}
