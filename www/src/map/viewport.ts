/** The part of a map that is in view. Places on the whole map are shares of it, from 0 to 1. */

import { numbersIn } from "../view.ts";

export interface Point {
	x: number;
	y: number;
}

/** The top left corner, and the magnification. */
export interface Viewport extends Point {
	zoom: number;
}

export const WHOLE: Viewport = { x: 0, y: 0, zoom: 1 };

export const clamp = (value: number, low: number, high: number) =>
	Math.max(low, Math.min(high, value));

export function panned({ x, y, zoom }: Viewport, across: number, down: number): Viewport {
	const last = 1 - 1 / zoom;
	return { x: clamp(x + across, 0, last), y: clamp(y + down, 0, last), zoom };
}

/** `fixed` stays where it is in the frame. */
export function zoomed(from: Viewport, to: number, fixed: Point): Viewport {
	const shift = 1 - from.zoom / to;
	return panned({ ...from, zoom: to }, (fixed.x - from.x) * shift, (fixed.y - from.y) * shift);
}

/** From a share of the frame to a share of the map. */
export const onMap = ({ x, y, zoom }: Viewport, point: Point): Point => ({
	x: x + point.x / zoom,
	y: y + point.y / zoom,
});

export const inFrame = ({ x, y, zoom }: Viewport, point: Point): Point => ({
	x: (point.x - x) * zoom,
	y: (point.y - y) * zoom,
});

export const isInside = ({ x, y }: Point) => x >= 0 && x <= 1 && y >= 0 && y <= 1;

export const MIDDLE: Point = { x: 0.5, y: 0.5 };

export function readViewport(text: string, mostZoom: number): Viewport {
	const [zoom, x, y] = numbersIn(text);
	return panned({ ...WHOLE, zoom: clamp(zoom || 1, 1, mostZoom) }, x || 0, y || 0);
}

export function spellViewport({ zoom, x, y }: Viewport): string {
	return zoom > 1 ? [zoom, x, y].map((number) => Number(number.toPrecision(9))).join() : "";
}
