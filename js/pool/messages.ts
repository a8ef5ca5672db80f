/** What passes between a pool and its workers. */

import type { CodecError } from "../base/errors.ts";
import type { Stats } from "../base/types.ts";
import type { Cells } from "../base/window.ts";
import type { Layout } from "../metadata/types.ts";
import type { ResultForm } from "../pipeline/sink.ts";

/** Both buffers go to the worker and come back, since touching fresh memory is slow on either side. */
export interface Task {
	layout: Layout;
	form: ResultForm;
	stored: Cells<Uint8Array>;
	result: Cells<Uint8Array>;
	wantsStats: boolean;
}

export type Outcome =
	| { buffers: [stored: ArrayBufferLike, result: ArrayBufferLike]; stats: Stats | undefined }
	| { error: Pick<CodecError, "code" | "message" | "codec" | "index" | "value"> };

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
