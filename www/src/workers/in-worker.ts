import { type Remote, wrap } from "comlink";
import { Problem, WORKER_FAILED } from "../problem.ts";
import type { Jobs } from "./job-worker.ts";

/**
 * Runs a job in a worker of its own, which `signal` ends. That cancels the job wherever it is, and
 * gives each race a zarrita whose loops have seen no other type.
 */
export function inWorker<T>(
	job: (jobs: Remote<Jobs>) => Promise<T>,
	signal: AbortSignal,
): Promise<T> {
	return new Promise((resolve, reject) => {
		signal.throwIfAborted();
		const worker = new Worker(new URL("job-worker.js", location.href), { type: "module" });
		signal.addEventListener("abort", () => worker.terminate());
		worker.onerror = () => reject(new Problem(WORKER_FAILED));
		job(wrap<Jobs>(worker)).then(resolve, reject);
	});
}
