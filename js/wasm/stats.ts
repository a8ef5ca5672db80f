import type { DataType, Stats } from "../base/types.ts";
import { measureBlock as measure } from "../generated/core.js";
import statistics from "../generated/statistics.ts";
import { readStats } from "./boundary.ts";
import { call, joinPart } from "./engine.ts";

/** Measures the first `count` elements of the output block. An extreme of zero is +0. */
export function measureBlock(dataType: DataType, count: number): Stats {
	joinPart("measureBlock", statistics);
	return call(() => readStats(measure(dataType, count)));
}

/** The statistics of results, as they are made. */
export class Tally {
	readonly stats: Stats = { min: Number.NaN, max: Number.NaN, missing: 0 };

	add({ min, max, missing }: Stats): void {
		const { stats } = this;
		if (min < stats.min || Number.isNaN(stats.min)) stats.min = min;
		if (max > stats.max || Number.isNaN(stats.max)) stats.max = max;
		stats.missing += missing;
	}

	addBlock(dataType: DataType, count: number): void {
		this.add(measureBlock(dataType, count));
	}
}
