/** Where each cell of an array lies on the map. */

import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { Axis } from "../data/axis.ts";
import type { Mapped } from "../data/variable.ts";
import { indexWithin } from "../view.ts";
import { fraction, type Point } from "./viewport.ts";

export interface Ruler {
	axis: Axis;
	/** From a share of the map to a fractional index. Cells need not be evenly spaced. */
	toIndex: ScaleLinear<number, number>;
	/** The coordinates, or else the indices, at the map's two edges. */
	ends: [number, number];
	hasCoordinates: boolean;
	/** Whether it goes once round the globe. */
	wraps: boolean;
}

export interface Grid {
	x: Ruler;
	y: Ruler;
	/** Width over height. */
	aspect: number;
	mostZoom: number;
	wraps: boolean;
	/** Why some coordinates are not used. */
	warning: string | undefined;
}

/** An index along each of the map's axes. */
export type Cell = Point;

/** Coordinates that run one way, or undefined. Longitudes may jump at a meridian. */
function centresOf({ coordinates, role, size }: Axis): Float64Array | undefined {
	if (!coordinates || size < 2) return undefined;
	const centres = new Float64Array(size);
	let previous = Number(coordinates[0]);
	for (let i = 0; i < size; i++) {
		const value = Number(coordinates[i]);
		const turns = role === "longitude" ? Math.round((value - previous) / 360) : 0;
		centres[i] = previous = value - 360 * turns;
	}
	const rise = (i: number) => Math.sign(Number(centres[i + 1]) - Number(centres[i]));
	const runsOneWay = centres.subarray(1).every((_, i) => rise(i) * rise(0) === 1);
	return runsOneWay && centres.every(Number.isFinite) ? centres : undefined;
}

/** Halfway between centres, and as far again beyond the two outermost. */
function edgesOf(centres: Float64Array): number[] {
	const at = (i: number) => Number(centres[i]);
	const last = centres.length - 1;
	const inner = Array.from(centres.subarray(1), (centre, i) => (at(i) + centre) / 2);
	return [1.5 * at(0) - at(1) / 2, ...inner, 1.5 * at(last) - at(last - 1) / 2];
}

function rulerOf(axis: Axis, isVertical: boolean, isFlipped: boolean): Ruler {
	const centres = centresOf(axis);
	const edges = centres ? edgesOf(centres) : [-0.5, axis.size - 0.5];
	const [first = 0, last = 1] = [edges[0], edges.at(-1)];
	// Rows, times and depths run downwards, and every other coordinate upwards.
	const byItself = !!centres && axis.role !== "time" && axis.attributes.positive !== "down";
	const runsUp =
		isVertical && (axis.runsNorth === undefined ? byItself : axis.runsNorth === last > first);
	const [from, to] = last > first === (runsUp === isFlipped) ? [first, last] : [last, first];
	const shares = edges.map((edge) => (edge - from) / (to - from));
	const indices = centres ? [...edges.keys()] : [0, axis.size];
	return {
		axis,
		toIndex: scaleLinear(shares, indices),
		ends: [from, to],
		hasCoordinates: !!centres,
		wraps:
			!isVertical &&
			!!centres &&
			axis.role === "longitude" &&
			Math.abs(Math.abs(last - first) - 360) < 180 / axis.size,
	};
}

const lengthOf = ({ ends }: Ruler) => Math.abs(ends[1] - ends[0]);

/** Undefined where the axes measure different things. */
function trueAspect(x: Ruler, y: Ruler): number | undefined {
	const ratio = lengthOf(x) / lengthOf(y);
	if (!x.hasCoordinates && !y.hasCoordinates) return ratio;
	if (!x.hasCoordinates || !y.hasCoordinates) return undefined;
	if (x.axis.role === "x" && y.axis.role === "y") return ratio;
	if (x.axis.role !== "longitude" || y.axis.role !== "latitude") return undefined;
	// A degree of longitude shrinks away from the equator. This is true at the middle latitude.
	return ratio * Math.abs(Math.cos(((y.ends[0] + y.ends[1]) * Math.PI) / 360));
}

const FREE_ASPECT = 2;
/** A thinner strip could not be seen or pointed at, so it is stretched. */
const MOST_ASPECT = 12;

function aspectOf(x: Ruler, y: Ruler): number {
	const aspect = trueAspect(x, y) ?? FREE_ASPECT;
	return Math.max(aspect, 1 / aspect) > MOST_ASPECT ? FREE_ASPECT : aspect;
}

/** The closest view is this many cells across. */
const FEWEST_CELLS = 8;

export function gridOf(variable: Mapped, isFlipped: boolean): Grid {
	const [x, y] = [rulerOf(variable.x, false, false), rulerOf(variable.y, true, isFlipped)];
	const mostZoom = Math.max(1, x.axis.size / FEWEST_CELLS, y.axis.size / FEWEST_CELLS);
	const unused = [y, x].find(
		({ axis, hasCoordinates }) => axis.coordinates && axis.size > 1 && !hasCoordinates,
	);
	const warning =
		unused &&
		`The coordinates of "${unused.axis.name}" are in no order, so its cells are drawn in their stored order.`;
	return { x, y, aspect: aspectOf(x, y), mostZoom, wraps: x.wraps, warning };
}

export const indexAt = ({ axis, toIndex, wraps }: Ruler, share: number) =>
	indexWithin(axis.size, toIndex(wraps ? fraction(share) : share));

export const cellAt = (grid: Grid, { x, y }: Point): Cell => ({
	x: indexAt(grid.x, x),
	y: indexAt(grid.y, y),
});

export const centreOf = (grid: Grid, { x, y }: Cell): Point => ({
	x: grid.x.toIndex.invert(x + 0.5),
	y: grid.y.toIndex.invert(y + 0.5),
});
