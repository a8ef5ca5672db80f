/** What a pool does for reads and writes. A page that makes no pool downloads only this. */

import { CodecError, type ErrorCode } from "../base/errors.ts";
import type { Window } from "../base/window.ts";
import type { Packer } from "../pipeline/pack.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Sink } from "../pipeline/sink.ts";

export interface Pool {
	/** The most workers that it runs. */
	readonly size: number;
	/** Ends the workers. Calls under way, and any later ones, are rejected. */
	close(): Promise<void>;
}

/** A call whose result workers may be writing to. */
export interface Caller {
	onFailure: Set<(error: unknown) => void>;
	/** After a failure, it settles only once these have. */
	lingering: Promise<unknown>[];
}

export interface DecodeJob {
	stored: Uint8Array;
	window: Window;
	sink: Sink;
	caller: Caller;
	resolve(): void;
	reject(error: unknown): void;
}

export interface Service {
	/** Settles the jobs that it takes, and resolves to those that are for this thread. */
	decode<Job extends DecodeJob>(pipeline: Pipeline, jobs: Job[]): Promise<Job[]>;
	pack: Packer;
}

export const SERVICE = Symbol("service");

export function serviceOf(pool: unknown, code: ErrorCode): Service | undefined {
	if (pool === undefined || SERVICE in Object(pool)) return Object(pool)[SERVICE];
	throw new CodecError(code, "pool must come from createPool");
}
