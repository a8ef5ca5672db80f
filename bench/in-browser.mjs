// Measures one case a page: each load takes the next from the server, and reports the last.

import { getWorker } from "@fideus-labs/fizarrita";
import { WorkerPool } from "@fideus-labs/worker-pool";
import { measure } from "./measure.mjs";

let busy = 0;
const peerOptions = { pool: new WorkerPool(2), workerUrl: "peer.js", useSharedArrayBuffer: true };

/**
 * A page has no clock of its own work. A task and the microtasks that it starts have ended by the
 * next listener of the same event, so each is timed between two listeners.
 * @type {import("./pool.mjs").Threads}
 */
const threads = {
	makeWorker() {
		const worker = new Worker("worker.js", { type: "module" });
		let start = 0;
		worker.addEventListener("message", () => {
			start = performance.now();
		});
		// After the pool has added its own.
		queueMicrotask(() =>
			worker.addEventListener("message", () => {
				busy += performance.now() - start;
			}),
		);
		return worker;
	},
	peerGet: (array, selection) => getWorker(array, selection, peerOptions),
	busyDuring: (work) =>
		new Promise((resolve) => {
			const { port1, port2 } = new MessageChannel();
			let start = 0;
			port1.onmessage = () => {
				start = performance.now();
				work().then(() => setTimeout(() => resolve(busy)));
			};
			port1.addEventListener("message", () => {
				busy = performance.now() - start;
			});
			port2.postMessage(null);
		}),
};

/** @param {unknown} body */
const exchange = (body) => fetch("next", { method: "POST", body: JSON.stringify(body) });
const next = await (await exchange(null)).json();
if (next) {
	await exchange(await measure(next, threads).catch((error) => ({ error: String(error) })));
	location.reload();
} else {
	fetch(new URLSearchParams(location.search).get("report") ?? "", { method: "POST", body: "true" });
}
