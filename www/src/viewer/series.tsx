/** The picked cell: its value, and its values through time or another dimension. */

import type { Axis } from "../data/axis.ts";
import { readCell } from "../data/field.ts";
import type { Mapped } from "../data/variable.ts";
import { useStable, useTask } from "../hooks.ts";
import { placeOf, valueIn } from "../map/readout.ts";
import { Line } from "./line.tsx";

export function seriesAxis(sliced: Axis[]): Axis | undefined {
	const candidates = sliced.filter(({ size }) => size > 1);
	return candidates.find(({ role }) => role === "time") ?? candidates[0];
}

const whereIs = (variable: Mapped, index: number[]) =>
	placeOf(variable, index) ||
	`row ${index[variable.y.dimension]}, column ${index[variable.x.dimension]}`;

export function PickedValue({
	variable,
	index,
}: {
	variable: Mapped;
	index: number[] | undefined;
}) {
	const { value, problem } = useTask(readCell, variable, useStable(index));
	const text = value ? valueIn(value.values, 0, variable.units) : problem ? "not read" : "…";
	return (
		<p id="picked">
			{index && `${whereIs(variable, index)}: `}
			<b>{index && text}</b>
		</p>
	);
}

interface Props {
	variable: Mapped;
	along: Axis;
	index: number[] | undefined;
	onChoose(step: number): void;
}

export function Series({ variable, along, index, onChoose }: Props) {
	return (
		<div id="series" tabIndex={-1}>
			<h3>{`Through ${along.name}${index ? ` at ${whereIs(variable, index)}` : ""}`}</h3>
			{index ? (
				<Line {...{ variable, along, index, onChoose }} />
			) : (
				<div class="chart">
					<p class="status">Pick a cell on the map to plot it.</p>
				</div>
			)}
		</div>
	);
}
