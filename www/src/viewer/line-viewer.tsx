/** A variable with one dimension, or with none. */

import { readCell } from "../data/field.ts";
import type { Variable } from "../data/variable.ts";
import { useStable, useTask } from "../hooks.ts";
import { valueIn } from "../map/readout.ts";
import { Facts, Warnings } from "./facts.tsx";
import { Line } from "./line.tsx";
import { Status } from "./status.tsx";

export function LineViewer({ variable }: { variable: Variable }) {
	const [along] = variable.axes;
	const scalar = useTask(readCell, variable, useStable(along ? undefined : []));
	return (
		<div class="card viewer">
			<div id="line" class="stack" tabIndex={-1}>
				<h2 id="title">{variable.title}</h2>
				<Warnings warnings={variable.warnings} />
				{along && <Line variable={variable} along={along} index={[0]} />}
				{scalar.value && <p>Its one value is {valueIn(scalar.value.values, 0, variable.units)}.</p>}
				<Status task={scalar} />
			</div>
			<div class="stack side">
				<Facts variable={variable} at={[0]} shown={variable.array.dims} />
			</div>
		</div>
	);
}
