/** Values along one axis, as a chart. A costly one is read only when asked for. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Axis } from "../data/axis.ts";
import { costOf, readField, type Span, single } from "../data/field.ts";
import type { Variable } from "../data/variable.ts";
import { formatBytes, formatCount } from "../format.ts";
import { type Context, useSize, useStable, useTask } from "../hooks.ts";
import { PassingButton } from "./passing-button.tsx";
import { Status } from "./status.tsx";

/** Before compression. */
const MOST_UNASKED_BYTES = 16e6;
const MOST_UNASKED_CHUNKS = 256;

async function load(variable: Variable, spans: Span[], context: Context) {
	const [field, { chart }] = await Promise.all([
		readField(variable, spans, context),
		import("./chart.ts"),
	]);
	return { field, chart };
}

interface Props {
	variable: Variable;
	along: Axis;
	/** A cell that the line goes through. */
	index: number[];
	onChoose?(step: number): void;
}

export function Line({ variable, along, index, onChoose }: Props) {
	const span = { start: 0, step: 1, count: along.size };
	const spans = useStable(index.map(single).with(along.dimension, span));
	const [allowed, setAllowed] = useState<Span[]>();
	const { chunks, bytes } = costOf(variable, spans);
	const mayRead =
		chunks === 1 ||
		(bytes <= MOST_UNASKED_BYTES && chunks <= MOST_UNASKED_CHUNKS) ||
		allowed === spans;
	const task = useTask(load, variable, mayRead ? spans : undefined);

	const holder = useRef<HTMLDivElement>(null);
	const { width, height } = useSize(holder);
	const current = onChoose && index[along.dimension];
	useLayoutEffect(() => {
		if (!task.value) return;
		const { field, chart } = task.value;
		const element = chart({
			along,
			width,
			height,
			values: field.values,
			units: variable.units,
			current,
			onChoose,
		});
		holder.current?.append(element);
		return () => element.remove();
	}, [task.value, `${index}`, width, height]);

	return (
		<>
			<div class="chart">
				<div ref={holder} />
				<Status task={task} />
				{!mayRead && (
					<div class="status">
						<p>
							All {formatCount(along.size)} steps take {formatCount(chunks)} chunks, and up to{" "}
							{formatBytes(bytes)}.
						</p>
						<PassingButton onClick={() => setAllowed(spans)}>Plot them all</PassingButton>
					</div>
				)}
			</div>
			{task.value?.field.caveat && <p class="warning">{task.value.field.caveat}</p>}
		</>
	);
}
