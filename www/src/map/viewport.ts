/** The part of a map that is in view. Places on the whole map are shares of it, from 0 to 1. */

import { numbersIn } from "../view.ts";

export interface Point {
	x: number;
	y: number;
}

/** The top left corner, and the magnification. */
export interface Viewport extends Point {
	zoom: number;
	/** Whether the map goes round, so that its right edge meets its left. */
	wraps: boolean;
}

export const wholeOf = ({ wraps }: { wraps: boolean }): Viewport => ({
	x: 0,
	y: 0,
	zoom: 1,
	wraps,
});

export const fraction = (share: number) => share - Math.floor(share);

export const clamp = (value: number, low: number, high: number) =>
	Math.max(low, Math.min(high, value));

export function panned({ x, y, zoom, wraps }: Viewport, across: number, down: number): Viewport {
	const last = 1 - 1 / zoom;
	return {
		x: wraps ? fraction(x + across) : clamp(x + across, 0, last),
		y: clamp(y + down, 0, last),
		zoom,
		wraps,
	};
}

/** `fixed` stays where it is in the frame. */
export function zoomed(from: Viewport, to: number, fixed: Point): Viewport {
	const [{ x, y }, shift] = [inFrame(from, fixed), 1 / from.zoom - 1 / to];
	return panned({ ...from, zoom: to }, x * shift, y * shift);
}

/** From a share of the frame to a share of the map. */
export const onMap = ({ x, y, zoom }: Viewport, point: Point): Point => ({
	x: x + point.x / zoom,
	y: y + point.y / zoom,
});

export function inFrame({ x, y, zoom, wraps }: Viewport, point: Point): Point {
	// On a map that goes round, what is out of view lies half to each side.
	const margin = (1 - 1 / zoom) / 2;
	const across = wraps ? fraction(point.x - x + margin) - margin : point.x - x;
	return { x: across * zoom, y: (point.y - y) * zoom };
}

export const isInside = ({ x, y }: Point) => x >= 0 && x <= 1 && y >= 0 && y <= 1;

export const MIDDLE: Point = { x: 0.5, y: 0.5 };

export function readViewport(text: string, grid: { mostZoom: number; wraps: boolean }): Viewport {
	const [zoom, x, y] = numbersIn(text);
	return panned({ ...wholeOf(grid), zoom: clamp(zoom || 1, 1, grid.mostZoom) }, x || 0, y || 0);
}

export function spellViewport({ zoom, x, y }: Viewport): string {
	return zoom > 1 || x > 0
		? [zoom, x, y].map((number) => Number(number.toPrecision(9))).join()
		: "";
}
