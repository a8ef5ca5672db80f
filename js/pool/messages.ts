/** What passes between a pool and its workers. */

import type { CodecError } from "../base/errors.ts";
import type { Stats } from "../base/types.ts";
import type { Cells } from "../base/window.ts";
import type { Absence, Layout } from "../metadata/types.ts";
import type { Writing } from "../pipeline/pack.ts";
import type { Piece } from "../pipeline/pieces.ts";
import type { ResultForm } from "../pipeline/sink.ts";

export interface DecodeItem extends ResultForm {
	stored: Cells<Uint8Array>;
	result: Cells<Uint8Array>;
	wantsStats: boolean;
	/** Whether `result` is the caller's own memory. */
	isShared: boolean;
}

export interface PackItem {
	piece: Piece;
	/** Just those of the piece, in C order. */
	values: Uint8Array;
	valueType: Writing["valueType"];
	before: Uint8Array | Absence;
}

/** Chunks of one array, for one message. */
export interface Batch {
	items: (DecodeItem | PackItem)[];
	/** Those of the items go to the worker and come back, since touching fresh memory is slow. */
	buffers: ArrayBufferLike[];
	/** Where results go to the caller's shared memory, it holds one of the three states below. */
	gate?: Int32Array | undefined;
}

export const [OPEN, WRITING, CLOSED] = [0, 1, 2];

export interface Task extends Batch {
	/** Where the worker keeps the array's pipeline. */
	slot: number;
	/** Given when the slot is to take another pipeline. */
	layout: Layout | undefined;
}

export interface ItemResult {
	stats?: Stats | undefined;
	packed?: Uint8Array;
	error?: Pick<CodecError, "code" | "message" | "codec" | "index" | "value">;
}

export interface Outcome {
	buffers: ArrayBufferLike[];
	results: ItemResult[];
}

/** Marks our messages: a worker's script may post others. */
export const TOPIC = "zarr-scale-offset";

/** A message with no task asks whether the worker listens, which it may have said unheard. */
export type ToWorker = { topic: typeof TOPIC } & (
	| { id: number; task: Task }
	| { task?: undefined }
);

/**
 * A worker says when it listens, because a browser drops what comes before. A Web Worker also
 * names a lock that it holds for as long as it lives, since no event tells of its end.
 */
export type FromWorker = { topic: typeof TOPIC } & (
	| { id: number; outcome: Outcome }
	| { listens: true; lock: string | undefined }
);
