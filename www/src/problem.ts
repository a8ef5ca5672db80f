/** Failures in the page's own words. What a library said is kept apart, as a detail. */

import { CodecError, type ErrorCode } from "zarr-scale-offset";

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
	unsupported_data_type: "This array's data type cannot be read here. Choose another variable.",
	out_of_range: BAD_VALUE,
	inexact: BAD_VALUE,
	not_finite: BAD_VALUE,
	worker_failed: WORKER_FAILED,
	wasm_unavailable: "This page needs WebAssembly with SIMD. Update the browser, or allow it.",
};

export function asProblem(error: unknown): Problem {
	if (error instanceof Problem) return error;
	const detail = error instanceof Error ? error.message : String(error);
	if (!(error instanceof CodecError)) {
		return new Problem("Something went wrong that this page cannot explain.", { detail });
	}
	const message = /no such codec/.test(detail)
		? `This array needs the codec "${error.codec}", which this page does not have.`
		: BY_CODE[error.code];
	return new Problem(message, {
		detail,
		isFinal: !/^(invalid_input|worker_failed)$/.test(error.code),
	});
}
