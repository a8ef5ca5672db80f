/** The picked cell's values through time, or through another dimension if there is no time. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { type Axis, labelAt } from "../data/axis.ts";
import { costOf, isAffordable, readField, type Span, single } from "../data/field.ts";
import type { Variable } from "../data/variable.ts";
import { formatCount } from "../format.ts";
import { type Context, useSize, useStable, useTask } from "../hooks.ts";
import type { Cell, Grid } from "../map/grid.ts";
import { placeOf } from "../map/readout.ts";
import { indexOf } from "../map/sampling.ts";
import { Status } from "./status.tsx";

const MOST_STEPS = 8192;

export function seriesAxis(sliced: Axis[]): Axis | undefined {
	const candidates = sliced.filter(({ size }) => size > 1);
	return candidates.find(({ role }) => role === "time") ?? candidates[0];
}

/** The whole axis if that is cheap enough, or else the stretch of it that holds `index`. */
function spansThrough(variable: Variable, along: Axis, index: number[]): Span[] {
	for (let length = MOST_STEPS; ; length /= 2) {
		const start = length * Math.floor((index[along.dimension] ?? 0) / length);
		const count = Math.min(length, along.size - start);
		const spans = index.map(single).with(along.dimension, { start, step: 1, count });
		if (isAffordable(costOf(variable, spans))) return spans;
	}
}

async function load(variable: Variable, spans: Span[], context: Context) {
	const unpacked = { ...variable, packing: undefined };
	const [field, { chart }] = await Promise.all([
		readField(unpacked, spans, context),
		import("./chart.ts"),
	]);
	return { field, chart };
}

interface Props {
	variable: Variable;
	grid: Grid;
	along: Axis;
	at: number[];
	picked: Cell | undefined;
	onMove(at: number[]): void;
}

export function Series({ variable, grid, along, at, picked, onMove }: Props) {
	const index = picked && indexOf(grid, at, picked);
	const spans = useStable(index && spansThrough(variable, along, index));
	const task = useTask(load, variable, spans);
	const span = spans?.[along.dimension];

	const holder = useRef<HTMLDivElement>(null);
	const { width, height } = useSize(holder);
	useLayoutEffect(() => {
		if (!task.value || !span) return;
		const { field, chart } = task.value;
		const element = chart({
			...{ along, span, width, height, values: field.values, units: variable.units },
			current: at[along.dimension] ?? 0,
			onChoose: (step) => onMove(at.with(along.dimension, step)),
		});
		holder.current?.append(element);
		return () => element.remove();
	}, [task.value, at, width, height]);

	const where = picked && (placeOf(grid, picked) || `row ${picked.y}, column ${picked.x}`);
	const step = (index: number) => labelAt(along, index) ?? formatCount(index);
	return (
		<div id="series" tabIndex={-1}>
			<h3>{where ? `Through ${along.name} at ${where}` : `Through ${along.name}`}</h3>
			<div class="chart">
				<div ref={holder} />
				{!picked && <p class="status">Pick a cell on the map to plot it.</p>}
				<Status task={task} beforeRetry={variable.source.forget} />
			</div>
			{span && span.count < along.size && (
				<p>
					Only {step(span.start)} to {step(span.start + span.count - 1)}: all{" "}
					{formatCount(along.size)} steps would be too much to read. Move the slider for others.
				</p>
			)}
			{task.value?.field.caveat && <p class="warning">{task.value.field.caveat}</p>}
		</div>
	);
}
