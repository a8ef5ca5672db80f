/** Which bytes of a large stored chunk some windows need, where the codecs let that be known. */

import { elementCount } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { cellCount, type Window } from "../base/window.ts";
import { blosc, bloscHeadLength, bloscParts } from "../codecs/blosc.ts";
import { plainParts } from "../codecs/codec.ts";
import { BYTES } from "../codecs/names.ts";
import type { Layout } from "../metadata/types.ts";
import type { Pipeline } from "./pipeline.ts";
import { joinSpans } from "./plan.ts";

/** A smaller chunk comes whole in about the time of a request. */
const LEAST_CHUNK_BYTES = 2 ** 20;
const LARGEST_SHARE = 1 / 4;
const MOST_REQUESTS = 256;

const decodedLength = ({ chunkShape, storedType }: Layout) =>
	elementCount(chunkShape) * sizeOf(storedType);

/** The steps that move bytes from their element. */
const movingSteps = ({ steps }: Layout) => steps.slice(steps[0]?.codec === BYTES ? 1 : 0);

export function mayNeedLittle(pipeline: Pipeline, windows: Window[]): boolean {
	const { layout } = pipeline;
	const steps = movingSteps(layout);
	const hasParts = steps.length <= 1 && steps.every(({ codec }) => codec === blosc.name);
	const cells = windows.reduce((sum, window) => sum + cellCount(window), 0);
	const isLittle = cells < LARGEST_SHARE * elementCount(layout.chunkShape);
	return (
		hasParts && isLittle && decodedLength(layout) >= LEAST_CHUNK_BYTES && !pipeline.needsRegistry
	);
}

/** How much of a chunk's start `planParts` must see, as far as `head` shows. */
export function headLength(layout: Layout, head?: Uint8Array): number {
	return movingSteps(layout).length > 0 ? bloscHeadLength(decodedLength(layout), head) : 0;
}

/** A chunk's parts, and the requests for them. Undefined if it is better fetched whole. */
export async function planParts(pipeline: Pipeline, windows: Window[], head: Uint8Array) {
	const [length, wanted] = [decodedLength(pipeline.layout), pipeline.wantedBy(windows)];
	const parts =
		head.length > 0 ? await bloscParts(head, length, wanted) : plainParts(wanted, length, head);
	if (!parts) return undefined;
	const requests = joinSpans(parts.spans, parts.length / MOST_REQUESTS);
	const total = requests.reduce((sum, span) => sum + span.length, 0);
	// Blocks are whole, and of uneven sizes, so they may come to more than the cells do.
	return total < (head.length > 0 ? 0.75 : 0.5) * parts.length ? { ...parts, requests } : undefined;
}
