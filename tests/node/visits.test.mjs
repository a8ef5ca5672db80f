// The requests and bytes of the benchmark's visits, which also checks their values.

import assert from "node:assert/strict";
import { test } from "node:test";
import { measureVisit, VISITS } from "../../bench/visits.mjs";

for (const [name, { targets }] of Object.entries(VISITS)) {
	test(name, async () => {
		const figures = await measureVisit({ name, latency: 0, rounds: 1 });
		const [requests, share] = [
			figures["ours requests"],
			figures["ours bytes"] / figures["theirs bytes"],
		];
		assert.ok(requests > 0 && requests <= (targets.requests ?? 12), `${requests} requests`);
		assert.ok(share <= (targets.bytes ?? 1), `${share} of zarrita's bytes`);
	});
}
