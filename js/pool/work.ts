/** A worker's side of a task. */

import { stridesOf } from "../base/arrays.ts";
import { CodecError } from "../base/errors.ts";
import { REGISTERED_CODECS } from "../codecs/registries.ts";
import { packChunk } from "../pipeline/pack.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { Tally } from "../wasm/stats.ts";
import {
	type DecodeItem,
	type ItemResult,
	OPEN,
	type Outcome,
	type PackItem,
	type Task,
	WRITING,
} from "./messages.ts";

const pipelines: Pipeline[] = [];

async function decode(
	pipeline: Pipeline,
	item: DecodeItem,
	batchGate: Int32Array | undefined,
): Promise<ItemResult> {
	const {
		stored: { data, window },
		result,
		wantsStats,
		isShared,
		...form
	} = item;
	const gate = isShared && batchGate;
	const tally = wantsStats ? new Tally() : undefined;
	await pipeline.decode(data, [window], (codes) => {
		if (gate && Atomics.compareExchange(gate, 0, OPEN, WRITING) !== OPEN)
			throw new Error("its call has ended");
		try {
			pipeline.place(codes, window, { ...form, tally, cells: () => result });
		} finally {
			if (gate) Atomics.compareExchange(gate, 0, WRITING, OPEN);
		}
	});
	return { stats: tally?.stats };
}

async function pack(
	pipeline: Pipeline,
	{ piece, valueType, values, before }: PackItem,
): Promise<ItemResult> {
	const strands = piece.strands.map((strand) => ({ ...strand, places: { start: 0, step: 1 } }));
	const strides = stridesOf(strands.map(({ count }) => count));
	const job = {
		pipeline,
		valueType,
		values,
		strides,
		check() {},
	};
	return { packed: await packChunk(job, { ...piece, strands }, before) };
}

export async function runTask({ slot, layout, items, buffers, gate }: Task): Promise<Outcome> {
	if (layout) pipelines[slot] = new Pipeline(layout, REGISTERED_CODECS);
	const pipeline = pipelines[slot] as Pipeline;
	const results: ItemResult[] = [];
	for (const item of items) {
		try {
			results.push(await ("piece" in item ? pack(pipeline, item) : decode(pipeline, item, gate)));
		} catch (thrown) {
			const error =
				thrown instanceof CodecError ? thrown : new CodecError("worker_failed", `${thrown}`);
			const { code, message, codec, index, value } = error;
			results.push({ error: { code, message, codec, index, value } });
		}
	}
	return { buffers, results };
}
