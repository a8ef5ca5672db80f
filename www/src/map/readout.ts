/** A cell in words. */

import { labelAt } from "../data/axis.ts";
import { spellCode } from "../data/explain.ts";
import { type Values, valueAt } from "../data/values.ts";
import { spell, withUnits } from "../format.ts";
import type { Cell, Grid } from "./grid.ts";
import { indexOf, type Sample } from "./sampling.ts";

/** Its coordinates, if it has any. */
export function placeOf({ x, y }: Grid, cell: Cell): string {
	return [labelAt(y.axis, cell.y), labelAt(x.axis, cell.x)].filter(Boolean).join(", ");
}

export function valueIn(values: Values, offset: number, units: string): string {
	const value = valueAt(values, offset);
	return Number.isNaN(value) ? "missing" : withUnits(spell(value, values), units);
}

export function describe(grid: Grid, sample: Sample, units: string, storedType = ""): string {
	const {
		field: { spans, values, codes },
		offset,
		cell,
	} = sample;
	const index = indexOf(
		grid,
		spans.map(({ start }) => start),
		cell,
	);
	const code = codes ? `code ${spellCode(codes, offset, storedType)} → ` : "";
	const parts = [
		placeOf(grid, cell),
		`[${index.join(", ")}]`,
		code + valueIn(values, offset, units),
	];
	return parts.filter(Boolean).join(" · ");
}
