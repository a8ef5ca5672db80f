/** Times a whole read of a compressed store, with and without this package. It runs in a worker. */

import { read, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { race as timeEach } from "../../../bench/race.mjs";
import type { Floats } from "../data/values.ts";
import type { Memory } from "./pack.ts";

export type Lane = "zarrita" | "get" | "read" | "reusing";

export interface Result {
	/** Median milliseconds. zarrita has none if it cannot read the store. */
	times: Partial<Record<Lane, number>>;
	count: number;
	/** How many of zarrita's values are not ours. */
	differing: number | undefined;
	largestDifference: number;
}

const ROUNDS = 7;
const MILLISECONDS = 25;
const NANOSECONDS_IN_MILLISECOND = 1e6;

/** zarrita alone. It leaves CF attributes to the application, so this has the usual loop. */
async function unaided(memory: Memory, name: string): Promise<() => Promise<Floats>> {
	const array = await zarr.open.v3(zarr.root(memory).resolve(name), { kind: "array" });
	const get = async () => (await zarr.get(array)).data as Floats;
	if (!("scale_factor" in array.attrs)) return get;
	const { scale_factor, add_offset, _FillValue } = array.attrs;
	const [scale, offset, fill] = [Number(scale_factor), Number(add_offset), Number(_FillValue)];
	return async () => {
		const codes = await get();
		const values = new Float64Array(codes.length);
		for (let i = 0; i < codes.length; i++) {
			const code = codes[i] as number;
			values[i] = code === fill ? Number.NaN : code * scale + offset;
		}
		return values;
	};
}

export async function race(memory: Memory, name: string): Promise<Result> {
	// An array looks its codecs up at its first read and keeps them, so this precedes `register`.
	const alone = await unaided(memory, name);
	const theirs = await alone().catch(() => undefined);
	register(zarr.registry);
	const root = zarr.root(withScaleOffset(memory, { cf: true }));
	const array = (await zarr.open.v3(root.resolve(name), { kind: "array" })) as zarr.Array<
		"float32" | "float64"
	>;
	const { data: ours } = await read(array);
	const differing = theirs?.filter((value, i) => !Object.is(value, ours[i])).length;

	const largestDifference = Array.from(
		theirs ?? [],
		(value, i) => Math.abs(value - Number(ours[i])) || 0,
	).reduce((a, b) => Math.max(a, b), 0);

	const contenders = {
		zarrita: theirs && alone,
		get: () => zarr.get(array),
		read: () => read(array),
		reusing: () => read(array, null, { out: ours }),
	};
	const times = await timeEach(contenders, NANOSECONDS_IN_MILLISECOND, ROUNDS, MILLISECONDS);
	return { times, count: ours.length, differing, largestDifference };
}
