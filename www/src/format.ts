/** Numbers as text. */

import type { Scalar } from "zarr-scale-offset";
import type { Values } from "./data/values.ts";

export function formatNumber(value: Scalar, digits = 4): string {
	if (typeof value === "bigint") return value.toLocaleString("en");
	const size = Math.abs(value);
	const notation = size !== 0 && (size < 1e-4 || size >= 1e12) ? "scientific" : "standard";
	return value.toLocaleString("en", { maximumSignificantDigits: digits, notation });
}

/** Enough significant digits to tell apart places between two ends. */
export function digitsBetween(low: Scalar, high: Scalar): number {
	const [from, to] = [Number(low), Number(high)];
	const shared = Math.log10(Math.max(Math.abs(from), Math.abs(to)) / Math.abs(to - from));
	return Number.isFinite(shared) ? Math.min(17, Math.max(4, Math.ceil(shared) + 3)) : 7;
}

export const formatCount = (count: number) => count.toLocaleString("en");

export function formatBytes(bytes: number): string {
	if (bytes < 1e6) return `${(bytes / 1e3).toFixed(1)} kB`;
	return bytes < 1e9 ? `${(bytes / 1e6).toFixed(2)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** The shortest decimal that identifies a value in its array's type. */
export function spell(value: Scalar, array: Values): string {
	if (!(array instanceof Float32Array)) return `${value}`;
	const rounded = [6, 7, 8, 9].map((digits) => Number(Number(value).toPrecision(digits)));
	return `${rounded.find((candidate) => Math.fround(candidate) === value) ?? value}`;
}

export const withUnits = (text: string, units: string) => (units ? `${text} ${units}` : text);
