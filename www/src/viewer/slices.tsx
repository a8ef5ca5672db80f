/** A position in each dimension that is not on the map. */

import { type Axis, labelAt } from "../data/axis.ts";
import { indexWithin } from "../view.ts";

interface Props {
	axes: Axis[];
	at: number[];
	onMove(dimension: number, index: number): void;
	/** The axis that can be played. */
	along: Axis | undefined;
	isPlaying: boolean;
	onPlay(): void;
}

export function Slices({ axes, at, onMove, along, isPlaying, onPlay }: Props) {
	return axes.map((axis) => {
		const { dimension, name, size } = axis;
		const index = at[dimension] ?? 0;
		const label = labelAt(axis, index) ?? `${index}`;
		const range = {
			min: 0,
			max: size - 1,
			value: index,
			onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
				onMove(dimension, indexWithin(size, currentTarget.valueAsNumber)),
		};
		return (
			<div key={dimension} id={`slice-${dimension}`} class="slice">
				<p class="row spread">
					<b>{name}</b> <span>{label}</span>
				</p>
				{size > 1 && (
					<div class="row">
						{axis === along && (
							<button type="button" id="play" onClick={onPlay}>
								{isPlaying ? "Pause" : "Play"}
							</button>
						)}
						<input type="range" aria-label={name} aria-valuetext={label} {...range} />
						<input
							type="number"
							id={`at-${dimension}`}
							aria-label={`Index of ${name}`}
							{...range}
						/>
					</div>
				)}
			</div>
		);
	});
}
