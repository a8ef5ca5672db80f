/** A field drawn on a canvas, with its legend and a readout for the pointer or the arrow keys. */

import { rgb } from "d3-color";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import { create, formatNumber } from "./dom.ts";
import type { Field } from "./variable.ts";

export interface Scale {
	low: number;
	high: number;
	colour(share: number): string;
	/** Whether values lie beyond each end. */
	clipped?: [boolean, boolean];
}

/** Spans the middle 96% of the values, so that a few extremes do not flatten the rest. */
export function sequentialScale({ values }: Field): Scale {
	const sorted = values.filter(Number.isFinite).sort();
	const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
	const [low, high] = at(0.02) < at(0.98) ? [at(0.02), at(0.98)] : [at(0), at(1)];
	return { low, high, colour: interpolateViridis, clipped: [at(0) < low, at(1) > high] };
}

export function divergingScale(reach: number): Scale {
	return { low: 0 - reach, high: reach, colour: (share) => interpolateRdBu(1 - share) };
}

/** The shortest decimal that identifies a value in its array's type. */
function spell(values: Field["values"], index: number): string {
	const value = values[index] ?? Number.NaN;
	const rounded = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
	return `${(values instanceof Float32Array && rounded.find((x) => Math.fround(x) === value)) || value}`;
}

function paint(canvas: HTMLCanvasElement, field: Field, scale: Scale, isFlipped: boolean): void {
	const { values, width, height } = field;
	const palette = Array.from({ length: 256 }, (_, i) => rgb(scale.colour(i / 255)));
	const image = new ImageData(width, height);
	for (let i = 0; i < values.length; i++) {
		const value = values[i] ?? Number.NaN;
		const share = scale.high > scale.low ? (value - scale.low) / (scale.high - scale.low) : 0.5;
		const colour = palette[Math.round(255 * Math.min(1, Math.max(0, share)))];
		if (!colour || Number.isNaN(value)) continue;
		const at = 4 * (isFlipped ? (height - 1 - Math.floor(i / width)) * width + (i % width) : i);
		image.data[at] = colour.r;
		image.data[at + 1] = colour.g;
		image.data[at + 2] = colour.b;
		image.data[at + 3] = 255;
	}
	canvas.getContext("2d")?.putImageData(image, 0, 0);
}

function legend({ low, high, colour, clipped }: Scale, units: string): HTMLElement {
	const ramp = create("span", { className: "ramp" });
	const stops = Array.from({ length: 17 }, (_, i) => colour(i / 16));
	ramp.style.background = `linear-gradient(to right, ${stops})`;
	return create(
		"div",
		{ className: "row legend" },
		create("span", {}, `${clipped?.[0] ? "≤ " : ""}${formatNumber(low)}`),
		ramp,
		create("span", {}, `${clipped?.[1] ? "≥ " : ""}${formatNumber(high)} ${units}`),
		create("span", { className: "missing" }),
		create("span", {}, "missing"),
	);
}

const ARROWS: Record<string, [down: number, across: number]> = {
	ArrowUp: [-1, 0],
	ArrowDown: [1, 0],
	ArrowLeft: [0, -1],
	ArrowRight: [0, 1],
};

export function drawMap(figure: HTMLElement, field: Field, scale: Scale, isFlipped: boolean): void {
	const { values, width, height, origin, units } = field;
	const ariaLabel = "Map. The arrow keys move between cells; with Shift, ten at a time.";
	const canvas = create("canvas", { width, height, tabIndex: 0, role: "img", ariaLabel });
	paint(canvas, field, scale, isFlipped);
	const cursor = create("span", { className: "cursor", hidden: true });
	const frame = create("div", { className: "frame" }, canvas, cursor);
	frame.style.aspectRatio = `${Math.min(4, Math.max(1.25, width / height))}`;
	const readout = create("output", {}, "Point at a cell, or use the arrow keys, to read it.");

	let [y, x] = [height >> 1, width >> 1];
	function point(down: number, across: number) {
		y = Math.min(height - 1, Math.max(0, Math.floor(down)));
		x = Math.min(width - 1, Math.max(0, Math.floor(across)));
		const row = isFlipped ? height - 1 - y : y;
		const index = row * width + x;
		const value = Number.isNaN(values[index]) ? "missing" : `${spell(values, index)} ${units}`;
		const code = field.codeAt ? `stored ${field.codeAt(index)} → ` : "";
		readout.value = `Row ${origin[0] + row}, column ${origin[1] + x}: ${code}${value}`.trim();
		cursor.hidden = false;
		cursor.style.top = `${(100 * (y + 0.5)) / height}%`;
		cursor.style.left = `${(100 * (x + 0.5)) / width}%`;
	}
	canvas.onpointermove = canvas.onpointerdown = ({ clientX, clientY }) => {
		const box = canvas.getBoundingClientRect();
		point(((clientY - box.top) / box.height) * height, ((clientX - box.left) / box.width) * width);
	};
	canvas.onfocus = () => point(y, x);
	canvas.onkeydown = (event) => {
		const [arrow, step] = [ARROWS[event.key], event.shiftKey ? 10 : 1];
		if (!arrow) return;
		event.preventDefault();
		point(y + step * arrow[0], x + step * arrow[1]);
	};
	figure.replaceChildren(frame, create("figcaption", {}, legend(scale, units), readout));
}
