/** From values to colours. */

import { rgb } from "d3-color";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import type { Scalar } from "zarr-scale-offset";
import type { Field } from "../data/field.ts";
import { difference, type Values, valueAt } from "../data/values.ts";

export type Ends = [low: Scalar, high: Scalar];

export interface Scale {
	low: Scalar;
	high: Scalar;
	colour(share: number): string;
	/** Whether values lie beyond each end. */
	clipped: [boolean, boolean];
}

/** Quantiles come from about this many values: sorting a million would hold up the page. */
const SAMPLE = 20_000;

/**
 * Spans the middle 96% of the values, so that a few extremes do not flatten the rest.
 * Undefined if none is finite.
 */
export function fittedEnds(values: ArrayLike<Scalar>): Ends | undefined {
	const sample: Scalar[] = [];
	// An odd step, so that it does not keep to a few columns.
	const step = Math.floor(values.length / SAMPLE) | 1;
	let [min, max]: [Scalar, Scalar] = [Infinity, -Infinity];
	for (let i = 0, finite = 0; i < values.length; i++) {
		const value = values[i] ?? Number.NaN;
		if (typeof value === "number" && !Number.isFinite(value)) continue;
		if (value < min) min = value;
		if (value > max) max = value;
		if (finite++ % step === 0) sample.push(value);
	}
	if (sample.length === 0) return undefined;
	sample.sort(difference);
	const at = (share: number) => sample[Math.round(share * (sample.length - 1))] ?? 0;
	return at(0.02) < at(0.98) ? [at(0.02), at(0.98)] : [min, max];
}

export function sequentialScale([low, high]: Ends, { min = low, max = high }: Field): Scale {
	return { low, high, colour: interpolateViridis, clipped: [min < low, max > high] };
}

export function divergingScale(reach: number): Scale {
	const colour = (share: number) => interpolateRdBu(1 - share);
	return { low: 0 - reach, high: reach, colour, clipped: [false, false] };
}

/** A colour as one element of an image's data. */
export function pixelOf(colour: string): number {
	const { r, g, b } = rgb(colour);
	return new Uint32Array(Uint8Array.of(r, g, b, 255).buffer)[0] ?? 0;
}

/** A pixel for each value, transparent where it is missing. */
export function shade(values: Values, scale: Scale | undefined): Uint32Array {
	const pixels = new Uint32Array(values.length);
	if (!scale) return pixels;
	const palette = Uint32Array.from({ length: 256 }, (_, i) => pixelOf(scale.colour(i / 255)));
	const width = difference(scale.high, scale.low);
	for (let i = 0; i < values.length; i++) {
		const above = difference(valueAt(values, i), scale.low);
		const share = width === 0 && above === 0 ? 0.5 : above / width;
		if (!Number.isNaN(share))
			pixels[i] = palette[Math.round(255 * Math.min(1, Math.max(0, share)))] ?? 0;
	}
	return pixels;
}
