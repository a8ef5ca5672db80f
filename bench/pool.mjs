// A whole read with two workers and with none: its time, and the calling thread's part of that.

import { createPool, read, register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { archive } from "./archives.mjs";
import { median } from "./race.mjs";
import { assertSame, openWithUs, READS } from "./reads.mjs";

export const POOLED = ["Codecs, zstd", "CF, shuffle + zlib"];

/**
 * @typedef {object} Threads What differs between Node and a browser.
 * @property {Parameters<typeof createPool>[0]} makeWorker
 * @property {(work: () => Promise<unknown>) => Promise<number>} busyDuring In milliseconds.
 */

/** @type {(given: { name: string }, threads: Threads) => Promise<Record<string, number>>} */
export async function measurePool({ name }, { makeWorker, busyDuring }) {
	register(zarr.registry);
	const description = READS[name].archive;
	const array = await openWithUs(await archive(description), description.packing);
	const pool = createPool(makeWorker, 2);
	const { data: expected } = await read(array);
	const out = new Float32Array(expected.length);
	assertSame(name, (await read(array, null, { out, pool })).data, expected);

	/** @type {Record<string, number[]>} */
	const times = { alone: [], pooled: [], busy: [] };
	for (let round = -5; round < 21; round++) {
		const start = performance.now();
		await read(array, null, { out });
		const middle = performance.now();
		const busy = await busyDuring(() => read(array, null, { out, pool }));
		const figures = { alone: middle - start, pooled: performance.now() - middle, busy };
		for (const [what, time] of Object.entries(figures)) if (round >= 0) times[what].push(time);
	}
	await pool.close();
	return Object.fromEntries(Object.entries(times).map(([what, list]) => [what, median(list)]));
}
