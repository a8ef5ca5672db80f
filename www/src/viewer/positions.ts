/** The slice of a variable that a view shows. A date outlasts a variable, whose steps may differ. */

import { bisector } from "d3-array";
import type { Scalar } from "zarr-scale-offset";
import { dateAt, labelAt } from "../data/axis.ts";
import type { Mapped } from "../data/variable.ts";
import { readPositions, type View } from "../view.ts";

export const timeOf = ({ axes, x, y }: Mapped) =>
	axes.find((axis) => axis !== x && axis !== y && dateAt(axis, axis.coordinates?.[0] ?? 0));

/** Where there is no step on the view's date, it is the last one before. */
export function positionsOf(variable: Mapped, { at, date }: View): number[] {
	const positions = readPositions(at, variable.axes);
	const time = date && timeOf(variable);
	if (!time || labelAt(time, positions[time.dimension] ?? 0) === date) return positions;
	const { right } = bisector((value: Scalar) => dateAt(time, value));
	return positions.with(time.dimension, Math.max(0, right(time.coordinates ?? [], date) - 1));
}

/** The date to take to the next variable. */
export function dateShown(variable: Mapped, view: View): string | undefined {
	const time = timeOf(variable);
	return view.date || (time && labelAt(time, positionsOf(variable, view)[time.dimension] ?? 0));
}
