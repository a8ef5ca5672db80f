/** The script of a pool's worker, in a browser or in Node. */

import { NO_FALLBACKS } from "./compressors/run.ts";
import { CodecError } from "./errors.ts";
import { emptyStats } from "./io/transfer.ts";
import { unpackDense } from "./io/unpack.ts";
import {
	type FromWorker,
	type Outcome,
	type Task,
	TOPIC,
	type ToWorker,
} from "./workers/messages.ts";

interface Port {
	addEventListener(type: "message", listener: (event: { data?: ToWorker }) => void): void;
	postMessage(message: FromWorker, transfer: ArrayBufferLike[]): void;
}

type Process = { getBuiltinModule?(name: string): { parentPort: Port | null } };

// An import of Node's module would have to be kept from every bundler.
const { process } = globalThis as { process?: Process };
const nodePort = process?.getBuiltinModule?.("node:worker_threads").parentPort;
const port = nodePort ?? (globalThis as unknown as Port);

async function run({ unpacking, stored, wantsStats }: Task): Promise<Outcome> {
	const stats = wantsStats ? emptyStats() : undefined;
	try {
		return { bytes: await unpackDense(unpacking, stored, NO_FALLBACKS, stats), stats };
	} catch (thrown) {
		const error =
			thrown instanceof CodecError ? thrown : new CodecError("worker_failed", `${thrown}`);
		const { code, message, codec, index, value } = error;
		return { error: { code, message, codec, index, value } };
	}
}

port.addEventListener("message", async ({ data }) => {
	if (data?.topic !== TOPIC) return;
	const outcome = await run(data.task);
	const transfer = "bytes" in outcome ? [outcome.bytes.buffer] : [];
	port.postMessage({ topic: TOPIC, id: data.id, outcome }, transfer);
});

if (!nodePort && navigator.locks) {
	const lock = `${TOPIC} ${crypto.randomUUID()}`;
	const hold = () => new Promise(() => port.postMessage({ topic: TOPIC, lock }, []));
	// A page with an opaque origin has no locks to give.
	navigator.locks.request(lock, hold).catch(() => {});
}
