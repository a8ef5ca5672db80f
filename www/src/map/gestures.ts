/** Zooming and panning by mouse and touch. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Size } from "../hooks.ts";
import { panned, type Viewport } from "./viewport.ts";

type Gesture = D3ZoomEvent<HTMLCanvasElement, unknown>;

/** Returns the viewport to draw: `settled`, except during a gesture. */
export function useGestures(
	canvas: RefObject<HTMLCanvasElement | null>,
	{ width, height }: Size,
	mostZoom: number,
	settled: Viewport,
	onSettle: (viewport: Viewport) => void,
): Viewport {
	const [moving, setMoving] = useState<Viewport>();
	const [behaviour] = useState(() =>
		zoom<HTMLCanvasElement, unknown>().clickDistance(4).touchable(true),
	);
	useLayoutEffect(() => {
		if (canvas.current) select(canvas.current).call(behaviour).on("dblclick.zoom", null);
	}, [canvas, behaviour]);

	useLayoutEffect(() => {
		if (!canvas.current || width === 0 || height === 0) return;
		const viewportOf = ({ transform: { k, x, y } }: Gesture) =>
			panned({ x: 0, y: 0, zoom: k, wraps: settled.wraps }, -x / k / width, -y / k / height);
		const frame: [[number, number], [number, number]] = [
			[0, 0],
			[width, height],
		];
		const beyond = settled.wraps ? Infinity : 0;
		const reach: typeof frame = [
			[-beyond, 0],
			[width + beyond, height],
		];
		// Until the map is zoomed, one finger scrolls the page.
		const isForMap = (event: MouseEvent | TouchEvent) =>
			"touches" in event ? event.touches.length > 1 || settled.zoom > 1 : event.button === 0;
		behaviour.scaleExtent([1, mostZoom]).extent(frame).translateExtent(reach).filter(isForMap);
		if (!moving) {
			const { x, y, zoom: k } = settled;
			const transform = zoomIdentity.scale(k).translate(-x * width, -y * height);
			select(canvas.current).property("__zoom", transform);
		}
		behaviour.on("zoom", (event: Gesture) => setMoving(viewportOf(event)));
		behaviour.on("end", (event: Gesture) => {
			setMoving(undefined);
			onSettle(viewportOf(event));
		});
	});
	return moving ?? settled;
}
