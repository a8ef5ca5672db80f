/** A variable's map and its controls, and the packing of what the map shows. */

import { useMemo } from "preact/hooks";
import { explain } from "../data/explain.ts";
import { textOf } from "../data/values.ts";
import type { Variable } from "../data/variable.ts";
import { formatCount } from "../format.ts";
import { useStable } from "../hooks.ts";
import { sequentialScale } from "../map/colours.ts";
import { gridOf } from "../map/grid.ts";
import { MapFigure, type Stage } from "../map/map.tsx";
import { readViewport, spellViewport } from "../map/viewport.ts";
import { PackPanel } from "../pack/panel.tsx";
import { indexWithin, type Navigation, numbersIn } from "../view.ts";
import { PassingButton } from "./passing-button.tsx";
import { Series, seriesAxis } from "./series.tsx";
import { Slices } from "./slices.tsx";
import { Status } from "./status.tsx";
import { useFields } from "./use-fields.ts";
import { resolutionOf, ZoomButtons } from "./zoom-buttons.tsx";

interface Props extends Pick<Navigation, "view" | "adjust"> {
	variable: Variable;
}

export function Viewer({ variable, view, adjust }: Props) {
	const { axes, x, y, title, units, source, array } = variable;
	const grid = useMemo(() => gridOf(variable, view.flip !== ""), [variable, view.flip]);
	const viewport = useMemo(() => readViewport(view.zoom, grid.mostZoom), [view.zoom, grid]);
	const stage: Stage = {
		grid,
		viewport,
		units,
		onViewport: (to) => adjust({ zoom: spellViewport(to) }),
	};
	const at = useStable(axes.map(({ size }, i) => indexWithin(size, numbersIn(view.at)[i])));
	const onMove = (to: number[]) => adjust({ at: to.join() });

	const { overview, field, task, excess, allowExcess } = useFields(variable, grid, viewport, at);
	const broadest = overview ?? field;
	const scale = useMemo(() => broadest && sequentialScale(broadest.values), [broadest]);

	const sliced = axes.filter((axis) => axis !== x && axis !== y);
	const along = seriesAxis(sliced);
	const [row, column] = numbersIn(view.cell);
	const picked =
		along && view.cell
			? { x: indexWithin(x.size, column), y: indexWithin(y.size, row) }
			: undefined;
	const warnings = [...variable.warnings, field?.caveat ?? overview?.caveat].filter(Boolean);
	const credit = textOf(array.attrs.source);

	return (
		<>
			<div class="card viewer">
				<div class="stack">
					<div class="row spread">
						<h2 id="title">{title}</h2>
						<ZoomButtons {...stage} />
					</div>
					<MapFigure
						{...stage}
						id="source-map"
						label={`Map of ${title}`}
						field={field}
						backdrop={overview === field ? undefined : overview}
						scale={scale}
						storedType={variable.packing?.storedType}
						picked={picked}
						onPick={along && ((cell) => adjust({ cell: `${cell.y},${cell.x}` }))}
					>
						<Status task={task} beforeRetry={source.forget} />
						{excess && (
							<div class="status">
								<p>
									This view takes {formatCount(excess.chunks)} chunks, which hold{" "}
									{formatCount(excess.cells)} values. Zoom in to read fewer.
								</p>
								<PassingButton onClick={allowExcess}>Read them all</PassingButton>
							</div>
						)}
					</MapFigure>
					{warnings.map((warning) => (
						<p key={warning} class="warning" role="status">
							{warning}
						</p>
					))}
				</div>
				<div class="stack side">
					<Slices axes={sliced} at={at} onMove={onMove} />
					{along && <Series {...{ variable, grid, along, at, picked, onMove }} />}
					<div>
						<h3>How it is stored</h3>
						<p id="explanation">{explain(variable)}</p>
					</div>
					<div>
						<h3>Shape</h3>
						<p id="shape">
							{axes.map(({ name, size }) => `${name} ${formatCount(size)}`).join(" × ")}, in chunks
							of {array.chunks.join(" × ")}.
						</p>
						<p id="resolution">{field && resolutionOf(field)}</p>
					</div>
					{credit && (
						<div>
							<h3>Source</h3>
							<p id="credit">{credit}</p>
						</div>
					)}
					<label class="row check">
						<input
							id="flip"
							type="checkbox"
							checked={view.flip !== ""}
							onChange={() => {
								const mirrored = { ...viewport, y: 1 - 1 / viewport.zoom - viewport.y };
								adjust({ flip: view.flip ? "" : "1", zoom: spellViewport(mirrored) });
							}}
						/>
						Flip top and bottom
					</label>
				</div>
			</div>
			<PackPanel {...{ variable, field, scale, stage, view, adjust }} />
		</>
	);
}
