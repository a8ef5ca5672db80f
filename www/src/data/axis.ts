/** A dimension of an array, with what its coordinates say of it. */

import { spell, withUnits } from "../format.ts";
import { formatTime } from "./dates.ts";
import { textOf, type Values, valueAt } from "./values.ts";

export type Role = "latitude" | "longitude" | "x" | "y" | "time" | "other";

export interface Axis {
	dimension: number;
	name: string;
	size: number;
	role: Role;
	coordinates: Values | undefined;
	/** In place of coordinates, where they are text. */
	names: string[] | undefined;
	/** Those of the coordinate array. */
	attributes: Record<string, unknown>;
}

export function roleOf(name: string, attributes: Record<string, unknown>): Role {
	const units = textOf(attributes.units);
	const is = (pattern: RegExp) =>
		pattern.test(name) || pattern.test(textOf(attributes.standard_name));
	if (/^degrees?_?n(orth)?$/i.test(units) || is(/^lat(itude)?$/i)) return "latitude";
	if (/^degrees?_?e(ast)?$/i.test(units) || is(/^lon(gitude)?$/i)) return "longitude";
	if (/ since /i.test(units) || attributes.axis === "T" || is(/^time$/i)) return "time";
	if (attributes.axis === "X" || is(/^(x|projection_x_coordinate|grid_longitude)$/i)) return "x";
	if (attributes.axis === "Y" || is(/^(y|projection_y_coordinate|grid_latitude)$/i)) return "y";
	return "other";
}

/** The two axes of the map: those that say so, or else the last two that have room for one. */
export function chooseMapped(axes: Axis[]): { x: Axis; y: Axis } {
	const demerit = ({ size, role }: Axis) => 2 * Number(size === 1) + Number(role === "time");
	const isPlace = ({ role }: Axis) => Number(role !== "time" && role !== "other");
	const [first, second] = axes
		.toReversed()
		.sort((a, b) => isPlace(b) - isPlace(a) || demerit(a) - demerit(b))
		.slice(0, 2)
		.sort((a, b) => a.dimension - b.dimension) as [Axis, Axis];
	const across = ({ role }: Axis) =>
		Number(role === "longitude" || role === "x") - Number(role === "latitude" || role === "y");
	return across(first) > across(second) ? { x: first, y: second } : { x: second, y: first };
}

/** Longitudes are given from 180°W to 180°E, however they are stored. */
export function formatDegrees(role: "latitude" | "longitude", degrees: number): string {
	const wrapped = degrees - 360 * Math.round(degrees / 360);
	const size = Number(Math.abs(wrapped).toFixed(5));
	const side = (role === "latitude" ? "NS" : "EW")[Number(wrapped < 0)];
	return `${size}°${size % 180 === 0 ? "" : side}`;
}

export function dateAt({ attributes }: Axis, value: number): string | undefined {
	return formatTime(value, textOf(attributes.units), textOf(attributes.calendar));
}

/** A date, a place or another coordinate in words, if the axis has any. */
export function labelAt(axis: Axis, index: number): string | undefined {
	const { coordinates, names, role, attributes } = axis;
	if (!coordinates) return names?.[index];
	const value = valueAt(coordinates, index);
	const text = spell(value, coordinates);
	if (role === "latitude" || role === "longitude") return formatDegrees(role, Number(text));
	return dateAt(axis, Number(value)) ?? withUnits(text, textOf(attributes.units));
}
