/** `read` by an array's layout: the requests to its store, and where each chunk goes. */

import { stridesOf } from "../base/arrays.ts";
import { sizeOf } from "../base/data-types.ts";
import { naming } from "../base/errors.ts";
import { recycle } from "../base/recycle.ts";
import type { Blank } from "../layout/types.ts";
import { type Pool, unpackInPool } from "../pool/pool.ts";
import { registeredFallbacks } from "../zarrita/registration.ts";
import { chunkIn, folderOf, keyOf, type Store } from "./objects.ts";
import type { Reading } from "./read-types.ts";
import { innerPieces, type Piece, piecesOf } from "./selection.ts";
import { fetchIndex, fetchSpan, joinSpans, type Sharded, type Span } from "./shard.ts";
import { copyCells } from "./transfer.ts";
import { type Guard, getWhole, STALE, undisturbed } from "./turns.ts";
import { placeBlank, type Unpacking, unpack } from "./unpack.ts";
import { chunkWindow, denseWindow } from "./window.ts";

type Place = (piece: Piece, content: Uint8Array | Blank) => Promise<void>;

function placer({ tasks, stats, target }: Reading, unpacking: Unpacking, pool?: Pool): Place {
	const { layout, resultType } = unpacking;
	const strides = stridesOf(layout.chunkShape, layout.order);
	const [fallbacks, size] = [registeredFallbacks(), sizeOf(resultType)];
	return async (piece, content) => {
		tasks.check();
		if ("given" in content) {
			placeBlank(unpacking, content, target(piece), stats);
		} else {
			const stored = { bytes: content, window: chunkWindow(piece, strides) };
			const bytes = pool && (await unpackInPool(pool, unpacking, stored, fallbacks, stats));
			if (bytes) {
				copyCells({ bytes, window: denseWindow(bytes.length / size) }, target(piece), size);
				recycle(bytes);
			} else {
				await unpack(unpacking, stored, () => target(piece), fallbacks, stats);
			}
		}
		tasks.finishChunks(1);
	};
}

/** Returns the pieces that are left, because the shard was replaced before they were fetched. */
async function readShard(
	job: Reading,
	layout: Sharded,
	key: string,
	pieces: Piece[],
	place: Place,
	guard: Guard,
) {
	const { array, tasks, signal } = job;
	const store = array.store as Store;
	const limited = <T>(task: () => Promise<T>) =>
		tasks.limited(() => naming(`shard "${key}"`, task()));
	const index = await limited(() => guard(fetchIndex(store, key, layout, { signal })));
	if (index === STALE) return pieces;

	const stored: (Span & { piece: Piece })[] = [];
	await limited(async () => {
		for (const piece of pieces) {
			const span = index?.(piece.coords);
			if (span) stored.push({ ...span, piece });
			else await place(piece, index ? layout.shard.omitted : layout.fill);
		}
	});
	const requests = joinSpans(stored).map(({ members, ...span }) =>
		limited(async () => {
			const bytes = await guard(fetchSpan(store, key, span, { signal }));
			if (bytes === STALE) return members.map(({ piece }) => piece);
			const placing = members.map(({ offset, length, piece }) => {
				const content = bytes.subarray(offset - span.offset).subarray(0, length);
				return naming(`inner chunk [${piece.coords}]`, place(piece, content));
			});
			await Promise.all(placing);
			return [];
		}),
	);
	return (await Promise.all(requests)).flat();
}

export function readDirectly(job: Reading, unpacking: Unpacking, pool?: Pool): Promise<void> {
	const { array, ranges, tasks, signal } = job;
	const { layout } = unpacking;
	const place = placer(job, unpacking, pool);
	return tasks.each(piecesOf(ranges, layout.shard?.shape ?? layout.chunkShape), async (piece) => {
		const key = keyOf(folderOf(array), layout.keys, piece.coords);
		const claim = { store: array.store as Store, key, signal };
		if (!layout.shard) {
			const bytes = chunkIn(await getWhole(claim, { signal }));
			return naming(`chunk "${key}"`, place(piece, bytes ?? layout.fill));
		}
		let left = innerPieces(piece, layout.chunkShape);
		await undisturbed(claim, async (guard) => {
			left = await readShard(job, layout as Sharded, key, left, place, guard);
			return left.length > 0 ? STALE : undefined;
		});
	});
}
