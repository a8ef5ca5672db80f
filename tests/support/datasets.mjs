// The datasets that tests/fixtures/datasets.py wrote with xarray.

import { readFixture, storeOf } from "./fixtures.mjs";

export const DATASETS = readFixture("datasets.json");
export const datasetStore = (name) => storeOf(DATASETS[name]);

/** As the fixtures spell values: NaN is null, and an int64 is a number. */
export const plain = (values) =>
	Array.from(values, (value) =>
		Number.isNaN(value) ? null : typeof value === "bigint" ? Number(value) : value,
	);

/** A store whose `set` fails from call number `failAt` on. With `isLate`, that call is stored first. */
export function dying(store, failAt, isLate) {
	let calls = 0;
	return {
		get: (key) => store.get(key),
		getRange: (key, range) => store.getRange(key, range),
		async set(key, bytes) {
			const call = calls++;
			if (call < failAt || (call === failAt && isLate)) store.set(key, bytes);
			if (call >= failAt) throw new Error("the disk is full");
		},
	};
}

/** Three more steps for a weather dataset, which end one chunk and start another. */
export const NEXT_STEPS = {
	time: ["2026-02-04", "2026-02-04T12:00", "2026-02-05"],
	t2m: Float32Array.from({ length: 3 * 5 * 8 }, (_, at) => (at === 7 ? Number.NaN : 250 + at / 4)),
	count: [10, 11, 12],
};
