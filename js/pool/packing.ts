/** Packing and compressing chunks in workers. */

import { elementCount } from "../base/arrays.ts";
import { isVariable, sizeOf } from "../base/data-types.ts";
import { reclaimed, recycle } from "../base/recycle.ts";
import { cellCount, copyCells, denseWindow } from "../base/window.ts";
import { type ChunkToPack, packHere, valuesOf, type Writing } from "../pipeline/pack.ts";
import { type Crew, roomFor } from "./crew.ts";
import type { ItemResult, PackItem } from "./messages.ts";

/** Sets the bytes of each chunk, and resolves to those that the worker gave back. */
async function send(crew: Crew, job: Writing, chunks: ChunkToPack[]): Promise<ChunkToPack[]> {
	const { valueType } = job;
	const size = sizeOf(valueType === "stored" ? job.pipeline.layout.storedType : valueType);
	const sources = chunks.map(({ piece }) => valuesOf(job, piece));
	const { buffer, views } = roomFor([
		...sources.map(({ window }) => cellCount(window) * size),
		...chunks.map(({ before }) => (typeof before === "string" ? 0 : before.length)),
	]);
	const items = chunks.map(({ piece, before }, at): PackItem => {
		const [data, copy] = [views[at] as Uint8Array, views[chunks.length + at] as Uint8Array];
		copyCells(
			sources[at] as (typeof sources)[0],
			{ data, window: denseWindow(data.length / size) },
			size,
		);
		if (typeof before !== "string") copy.set(before);
		return { piece, valueType, values: data, before: typeof before === "string" ? before : copy };
	});
	const { buffers, results } = await crew.run(job.pipeline, { items, buffers: [buffer] });
	recycle(reclaimed(buffers[0] as ArrayBuffer));
	return chunks.filter((chunk, at) => {
		chunk.bytes = results[at]?.packed;
		crew.declines(job.pipeline, results[at] as ItemResult);
		// One that failed fails here again, and so gives its own error and not its batch's.
		return !chunk.bytes;
	});
}

export async function packInCrew(crew: Crew, job: Writing, chunks: ChunkToPack[]): Promise<void> {
	const { steps, chunkShape, storedType } = job.pipeline.layout;
	if (isVariable(storedType)) return packHere(job, chunks);
	// Compressing takes some four times as long as decompressing. Packing alone is as fast as the copy.
	const work = steps.length && 4 * elementCount(chunkShape) * sizeOf(storedType);
	await packHere(
		job,
		await crew.share(
			job.pipeline,
			job,
			chunks,
			() => work,
			(batch) => send(crew, job, batch),
		),
	);
}
