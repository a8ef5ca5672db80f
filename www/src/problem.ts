/** Failures in the page's own words. What a library said is kept apart, as a detail. */

import { CodecError, type ErrorCode } from "zarr-scale-offset";
import { isZarritaError } from "zarrita";

interface Details {
	detail?: string;
	/** Trying again would change nothing. */
	isFinal?: boolean;
}

export class Problem extends Error {
	constructor(
		message: string,
		readonly details: Details = {},
	) {
		super(message);
	}
}

export const WORKER_FAILED = "A worker could not be started, or it stopped. Check the connection.";
const BAD_METADATA = "The metadata is not valid, so the values cannot be read rightly.";
const BAD_VALUE = "A stored value does not fit the array's type once it is unpacked.";
const BY_CODE: Record<ErrorCode, string> = {
	invalid_config: BAD_METADATA,
	invalid_input: "A chunk is damaged or cut short. If that happened on the way, try again.",
	unsupported_data_type: "This array's data type cannot be read here.",
	out_of_range: BAD_VALUE,
	inexact: BAD_VALUE,
	not_finite: BAD_VALUE,
	worker_failed: WORKER_FAILED,
	wasm_unavailable: "This page needs WebAssembly with SIMD. Update the browser, or allow it.",
};

const originOf = (error: unknown): unknown =>
	error instanceof Error && error.cause ? originOf(error.cause) : error;

function sentenceFor(error: unknown): string {
	const origin = originOf(error);
	if (isZarritaError(origin, "UnknownCodecError")) {
		return `This array needs the codec "${origin.codec}", which this page does not have.`;
	}
	if (error instanceof CodecError) return BY_CODE[error.code];
	if (isZarritaError(error, "InvalidMetadataError", "UnsupportedError")) return BAD_METADATA;
	return "Something went wrong that this page cannot explain.";
}

export function asProblem(error: unknown): Problem {
	if (error instanceof Problem) return error;
	// zarrita wraps a codec's error in one of its own, which says less.
	if (isZarritaError(error, "CodecPipelineError")) return asProblem(error.cause);
	const detail = error instanceof Error ? error.message : String(error);
	return new Problem(sentenceFor(error), { detail });
}
