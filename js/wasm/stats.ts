import type { DataType, Stats } from "../base/types.ts";
import { measureBlock as measure } from "../generated/core.js";
import { readStats } from "./boundary.ts";
import { call } from "./engine.ts";

/** Measures the first `count` elements of the output block. An extreme of zero is +0. */
export function measureBlock(dataType: DataType, count: number): Stats {
	return call(() => readStats(measure(dataType, count)));
}
