import { report } from "./report.js";
import { decode } from "./unbundled.js";

function inWorker() {
	const worker = new Worker("web-worker.js", { type: "module" });
	return new Promise((resolve, reject) => {
		worker.onmessage = ({ data }) => resolve(data);
		worker.onerror = reject;
	});
}

report(async () => ({ page: decode(), worker: await inWorker() }));
