// Times one case, its contenders interleaved. Runs in a fresh process or page.

import { measureChunk } from "./chunks.mjs";
import { measurePool } from "./pool.mjs";
import { measurePcodec, measureRead } from "./reads.mjs";
import { measureWrite } from "./writes.mjs";

/**
 * @typedef {object} Case
 * @property {"read" | "dataset" | "pcodec" | "sizes" | "write" | "pool" | "chunk" | "scale" | "visit"} kind
 * @property {string} [name]
 * @property {number} [side]
 * @property {number} [count]
 * @property {string} [stored]
 * @property {string} [dataType]
 */

const MEASURES = {
	read: measureRead,
	pcodec: measurePcodec,
	write: measureWrite,
	pool: measurePool,
	chunk: measureChunk,
};

/** @type {(given: Case, threads: import("./pool.mjs").Threads) => Promise<object>} */
export const measure = (given, threads) => Reflect.get(MEASURES, given.kind)(given, threads);
