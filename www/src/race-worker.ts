/** Times one chunk's decoding: this package, zarrita's own codecs, and a copy, interleaved. */

import { recycle, register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { messageOf } from "./dom.ts";
import type { Packed } from "./pack.ts";

export type Entry = Pick<Packed, "plan" | "codes"> & { count: number };

export interface Outcome {
	/** Median nanoseconds per value. */
	times: Partial<Record<"ours" | "recycling" | "zarrita" | "copy", number>>;
	differing?: number;
	/** Why zarrita's own codecs could not read the chunk. */
	refusal?: string;
}

const ROUNDS = 9;
const MILLISECONDS = 25;

async function race({ plan, codes, count }: Entry): Promise<Outcome> {
	const { dataType: dtype, codecs, fillValue } = plan;
	async function reader() {
		const options = { shape: [count], chunkShape: [count], dtype, codecs, fillValue };
		const array = await zarr.create(new Map([["/c/0", codes]]), options);
		const read = () => array.getChunk([0]);
		// An array looks its codecs up at its first read, and keeps them.
		return { read, data: (await read()).data };
	}
	const restore = register(zarr.registry);
	const ours = await reader();
	restore();
	const outcome: Outcome = { times: {} };
	const theirs = await reader().catch((error) => {
		outcome.refusal = messageOf(error);
	});
	if (theirs) outcome.differing = theirs.data.filter((x, i) => !Object.is(x, ours.data[i])).length;

	const Values = dtype === "float32" ? Float32Array : Float64Array;
	const contenders = Object.entries({
		recycling: async () => recycle(await ours.read()),
		ours: ours.read,
		zarrita: theirs?.read,
		copy: () => new Values(count).set(ours.data),
	}).flatMap(([name, run]) => (run ? [{ name, run, samples: [] as number[] }] : []));
	for (let round = 0; round < ROUNDS; round++) {
		for (const { run, samples } of contenders) {
			// Lets the browser collect the last contender's garbage, as it would between frames.
			await new Promise((resolve) => setTimeout(resolve, 10));
			const start = performance.now();
			let runs = 0;
			for (; performance.now() - start < MILLISECONDS; runs++) await run();
			samples.push(((performance.now() - start) * 1e6) / runs / count);
		}
	}
	const median = (samples: number[]) => samples.sort((a, b) => a - b)[ROUNDS >> 1];
	outcome.times = Object.fromEntries(
		contenders.map(({ name, samples }) => [name, median(samples)]),
	);
	return outcome;
}

self.onmessage = ({ data }: MessageEvent<Entry>) => race(data).then(postMessage, reportError);
