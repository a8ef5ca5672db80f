/** `write`: from the caller's values to stored chunks and shards. */

import { typeOfArray } from "../base/arrays.ts";
import { CodecError, reading, refuseInput, within } from "../base/errors.ts";
import type { Chunk, NumericArray, Scalar } from "../base/types.ts";
import { covers, type Packer, packObject, type Writing } from "../pipeline/pack.ts";
import { countPieces } from "../pipeline/pieces.ts";
import { type ObjectPlan, planObjects } from "../pipeline/plan.ts";
import { type Strand, select } from "../pipeline/selection.ts";
import { type Pool, serviceOf } from "../pool/service.ts";
import { Call, type CallOptions } from "./call.ts";
import { asChunk, stridesByStrand } from "./caller-array.ts";
import { objectIn, type StoredArray } from "./store.ts";
import type { Turn } from "./traffic.ts";

export type WriteValue = Scalar | NumericArray | Chunk<unknown>;

export interface WriteOptions extends CallOptions {
	/** Packs and compresses in workers. */
	pool?: Pool | undefined;
}

/** The keys that a write queues for ahead of its work. A larger write holds up later ones. */
const MOST_QUEUED = 4096;

function scalarArray(value: Scalar): NumericArray {
	if (typeof value === "number") return Float64Array.of(value);
	if (BigInt.asIntN(64, value) === value) return BigInt64Array.of(value);
	if (BigInt.asUintN(64, value) === value) return BigUint64Array.of(value);
	throw new CodecError("out_of_range", `${value} does not fit 64 bits; pass a number`, { value });
}

type Queued = ObjectPlan & { turn: Turn };

/** Queues for each object ahead of the work on it, and leaves `admission` after the last. */
function* queued(array: StoredArray, strands: Strand[], admission: Turn): Generator<Queued> {
	const ahead: Queued[] = [];
	try {
		for (const plan of planObjects(array.pipeline.layout, strands)) {
			const key = array.folder + plan.key;
			ahead.push({ ...plan, key, turn: array.traffic.queue(key) });
			if (ahead.length > MOST_QUEUED) yield ahead.shift() as Queued;
		}
		admission.leave();
		while (ahead.length > 0) yield ahead.shift() as Queued;
	} finally {
		for (const { turn } of ahead) turn.leave();
	}
}

async function rewrite(
	array: StoredArray,
	job: Writing & { pack?: Packer | undefined },
	call: Call,
	{ key, piece, turn }: Queued,
) {
	const { store, traffic, pipeline } = array;
	const { layout } = pipeline;
	try {
		await call.unlessFailed(turn.ready);
		call.check();
		const isCovered = covers(job, piece, layout.shard?.shape ?? layout.chunkShape);
		const before = isCovered ? undefined : store.get(key, { signal: call.signal });
		const stored = objectIn(await call.unlessFailed(before), layout);
		const { bytes, written } = await packObject(job, piece, stored, job.pack);
		call.check();
		// The store gets no signal, which could stop it halfway through.
		await traffic.storing(key, () => store.set?.(key, bytes));
		call.finishChunks(written);
	} catch (error) {
		throw within(`${layout.shard ? "shard" : "chunk"} "${key}"`, error);
	} finally {
		turn.leave();
	}
}

/**
 * Settles only once every `set` has, so that the store does not change afterwards.
 *
 * @param admission Its turn among the array's writes, which keeps them in the order of their calls.
 */
export async function writeSelection(
	array: StoredArray,
	selection: unknown,
	value: WriteValue,
	options: WriteOptions,
	admission: Turn,
): Promise<void> {
	const { store, pipeline } = array;
	if (!store.set) refuseInput("the array's store has no set method");
	const { strands, kept, shape } = reading("the selection", "invalid_input", () =>
		select(pipeline.layout.shape, selection),
	);
	const chunk =
		typeof value === "number" || typeof value === "bigint"
			? { data: scalarArray(value), shape, stride: [] }
			: reading("the value", "invalid_input", () => asChunk(value, shape, "the value"));
	const call = new Call(options, countPieces(strands, pipeline.layout.chunkShape));
	const strides = stridesByStrand(chunk, kept, strands.length);
	const job = {
		pipeline,
		values: chunk.data,
		valueType: typeOfArray(chunk.data),
		pack: serviceOf(options.pool, "invalid_input")?.pack,
		strides,
		check: () => call.check(),
	};

	const objects = queued(array, strands, admission);
	await call.drain(objects, (object) => rewrite(array, job, call, object));
	objects.return(undefined);
	call.check();
}
