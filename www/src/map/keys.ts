/** Moving about a map by keyboard. */

import type { Span } from "../data/field.ts";
import { indexWithin } from "../view.ts";
import { type Cell, cellAt, centreOf, type Grid } from "./grid.ts";
import { spanAlong } from "./sampling.ts";
import {
	clamp,
	inFrame,
	isInside,
	type Point,
	panned,
	type Viewport,
	WHOLE,
	zoomed,
} from "./viewport.ts";

export const KEYS_HELP =
	"Arrow keys move between cells, and with Shift they pan. Plus and minus zoom, and 0 shows all.";

const ARROWS: Record<string, Point> = {
	ArrowUp: { x: 0, y: -1 },
	ArrowDown: { x: 0, y: 1 },
	ArrowLeft: { x: -1, y: 0 },
	ArrowRight: { x: 1, y: 0 },
};
const ZOOMS: Record<string, number> = { "+": 2, "=": 2, "-": 0.5 };
/** The share of the frame that one press pans by. */
const PAN = 0.2;

export interface Position {
	cursor: Cell;
	viewport: Viewport;
}

export function magnified(grid: Grid, viewport: Viewport, factor: number, fixed: Point): Viewport {
	return zoomed(viewport, clamp(viewport.zoom * factor, 1, grid.mostZoom), fixed);
}

/**
 * Where a key leads, or undefined if it means nothing here.
 * @param spans The cells that are drawn, between which the cursor steps.
 */
export function afterKey(
	{ key, shiftKey }: KeyboardEvent,
	{ cursor, viewport }: Position,
	grid: Grid,
	spans: Span[],
): Position | undefined {
	const [arrow, factor, place] = [ARROWS[key], ZOOMS[key], centreOf(grid, cursor)];
	if (key === "0") return { cursor, viewport: WHOLE };
	if (factor) return { cursor, viewport: magnified(grid, viewport, factor, place) };
	if (!arrow) return undefined;

	const [across, down] = [(arrow.x * PAN) / viewport.zoom, (arrow.y * PAN) / viewport.zoom];
	const step = (side: "x" | "y") => {
		const { axis, toIndex } = grid[side];
		const forwards = Math.sign(toIndex(1) - toIndex(0));
		const distance = arrow[side] * forwards * spanAlong(grid[side], spans).step;
		return indexWithin(axis.size, cursor[side] + distance);
	};
	const next = shiftKey
		? cellAt(grid, { x: place.x + across, y: place.y + down })
		: { x: step("x"), y: step("y") };
	const mustPan = shiftKey || !isInside(inFrame(viewport, centreOf(grid, next)));
	return { cursor: next, viewport: mustPan ? panned(viewport, across, down) : viewport };
}
