/** What passes between a pool and its workers. */

import type { CodecError } from "../errors.ts";
import type { Cells, Stats } from "../io/transfer.ts";
import type { Unpacking } from "../io/unpack.ts";

export interface Task {
	unpacking: Unpacking;
	stored: Cells;
	wantsStats: boolean;
}

export type Outcome =
	| { bytes: Uint8Array; stats: Stats | undefined }
	| { error: Pick<CodecError, "code" | "message" | "codec" | "index" | "value"> };

/** Marks our messages: a worker's script may post others. */
export const TOPIC = "zarr-scale-offset";

export type ToWorker = { topic: typeof TOPIC; id: number; task: Task };

/** A Web Worker holds a lock for as long as it lives, since no event tells of its end. */
export type FromWorker = { topic: typeof TOPIC } & (
	| { id: number; outcome: Outcome }
	| { lock: string }
);
