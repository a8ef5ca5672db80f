/** `write`: from the caller's values to stored chunks and shards. */

import { unlessAborted } from "../base/abort.ts";
import { isChunk, typeOfArray } from "../base/arrays.ts";
import { type ElementType, isNumeric } from "../base/data-types.ts";
import { CodecError, reading, refuseInput, within } from "../base/errors.ts";
import type { Chunk, NumericArray, Scalar } from "../base/types.ts";
import { elementsOf } from "../pipeline/items.ts";
import { covers, type Packer, packObject, type Writing } from "../pipeline/pack.ts";
import { countPieces } from "../pipeline/pieces.ts";
import { type ObjectPlan, planObjects } from "../pipeline/plan.ts";
import type { Selected, Strand } from "../pipeline/selection.ts";
import { type Pool, serviceOf } from "../pool/service.ts";
import { Call, type CallOptions, checkOptions } from "./call.ts";
import { asChunk, stridesByStrand } from "./caller-array.ts";
import { objectIn, type StoredArray } from "./store.ts";
import { type Turn, trafficOf } from "./traffic.ts";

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
function* queued(array: StoredArray, strands: Strand[], admission?: Turn): Generator<Queued> {
	const ahead: Queued[] = [];
	try {
		for (const plan of planObjects(array.pipeline.layout, strands)) {
			const key = array.folder + plan.key;
			ahead.push({ ...plan, key, turn: array.traffic.queue(key) });
			if (ahead.length > MOST_QUEUED) yield ahead.shift() as Queued;
		}
		admission?.leave();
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
		const isCovered = covers(layout, piece, layout.shard?.shape ?? layout.chunkShape);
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
export async function writeStrands(
	array: StoredArray,
	strands: Strand[],
	source: Pick<Writing, "values" | "valueType" | "strides">,
	options: WriteOptions,
	admission?: Turn,
): Promise<void> {
	const { store, pipeline } = array;
	if (!store.set) refuseInput("the array's store has no set method");
	const call = new Call(options, countPieces(strands, pipeline.layout.chunkShape));
	const pack = serviceOf(options.pool, "invalid_input")?.pack;
	const job = { ...source, pipeline, pack, check: () => call.check() };
	const objects = queued(array, strands, admission);
	await call.drain(objects, (object) => rewrite(array, job, call, object));
	objects.return(undefined);
	// The folder's own version stands for all that was made of the array, such as its labels.
	array.traffic.outdate(array.folder);
	call.check();
}

function chunkOfValue(
	value: unknown,
	shape: number[],
	dataType: ElementType,
): Chunk<Writing["values"]> {
	if (isNumeric(dataType)) {
		const isScalar = typeof value === "number" || typeof value === "bigint";
		return isScalar
			? { data: scalarArray(value), shape, stride: [] }
			: asChunk(value, shape, "the value");
	}
	const items = isChunk(value) ? value.data : value;
	if (!Array.isArray(items)) return { data: elementsOf([items], dataType), shape, stride: [] };
	// Stands in for the list, whose shape is checked like any other.
	const counted = new Uint8Array(items.length);
	const { stride } = asChunk(
		isChunk(value) ? { ...value, data: counted } : counted,
		shape,
		"the value",
	);
	return { data: elementsOf(items, dataType), shape, stride };
}

/** What a front has made of a call's arguments. A list in its selection must not repeat an index. */
export interface Assignment {
	array: StoredArray;
	selected: Selected;
	value: unknown;
}

export function writeSelection(
	{ array, selected: { strands, kept, shape }, value }: Assignment,
	options: WriteOptions,
	admission?: Turn,
) {
	const { dataType } = array.pipeline.layout;
	const chunk = reading("the value", "invalid_input", () => chunkOfValue(value, shape, dataType));
	const valueType = isNumeric(dataType) ? typeOfArray(chunk.data as NumericArray) : "stored";
	const strides = stridesByStrand(chunk, kept, strands.length);
	return writeStrands(
		array,
		strands,
		{ values: chunk.data, valueType, strides },
		options,
		admission,
	);
}

/** Takes its turn among the writes to an array at once, so that they keep the order of their calls. */
export async function writeInTurn(
	{ store, folder }: Pick<StoredArray, "store" | "folder">,
	options: WriteOptions,
	prepare: () => Assignment | Promise<Assignment>,
): Promise<void> {
	reading("the options", "invalid_input", () => checkOptions(options, "pool"));
	options.signal?.throwIfAborted();
	const admission = trafficOf(store).queue(folder);
	try {
		const assignment = await prepare();
		await unlessAborted(admission.ready, options.signal);
		await writeSelection(assignment, options, admission);
	} finally {
		admission.leave();
	}
}
