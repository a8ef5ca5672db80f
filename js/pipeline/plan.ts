/** Which objects, and which ranges of them, a selection needs. */

import { dot } from "../base/arrays.ts";
import type { Window } from "../base/window.ts";
import type { Layout } from "../metadata/types.ts";
import { innerPieces, type Piece, piecesOf, type Range } from "./selection.ts";

export interface Span {
	offset: number;
	length: number;
}

/** The part of a selection that lies in one stored chunk or shard. */
export interface ObjectPlan {
	/** Within the array's folder. */
	key: string;
	piece: Piece;
}

export function objectKey({ keys: { prefix, separator } }: Layout, coords: number[]): string {
	return (prefix ? [prefix, ...coords] : coords).join(separator) || "0";
}

/** They are made one at a time, since there may be more than fit in memory. */
export function* planObjects(layout: Layout, ranges: Range[]): Generator<ObjectPlan> {
	for (const piece of piecesOf(ranges, layout.shard?.shape ?? layout.chunkShape)) {
		yield { key: objectKey(layout, piece.coords), piece };
	}
}

/** An object's piece, chunk by chunk. In a shard, their `coords` count within it. */
export function planChunks({ shard, chunkShape }: Layout, piece: Piece): Piece[] {
	return shard ? innerPieces(piece, chunkShape) : [piece];
}

/** A piece's cells in its chunk. */
export function chunkWindow({ ranges }: Piece, strides: number[]): Window {
	const axes = ranges.map(({ count, step }, at) => ({
		count,
		stride: step * (strides[at] as number),
	}));
	return {
		offset: dot(
			ranges.map(({ start }) => start),
			strides,
		),
		axes,
	};
}

/** A piece's cells in the caller's array, which holds the whole selection. */
export function callerWindow({ ranges, skipped }: Piece, strides: number[]): Window {
	const axes = ranges.map(({ count }, at) => ({ count, stride: strides[at] as number }));
	return { offset: dot(skipped, strides), axes };
}

/** Bytes between two wanted spans that cost less than another request does. */
const LONGEST_GAP = 8 * 1024;
/** One request's bytes are all in memory at once. */
const LONGEST_REQUEST = 16 * 2 ** 20;

/** Joins neighbouring spans into as few requests as is worth it. */
export function joinSpans<Member extends Span>(
	members: Member[],
): (Span & { members: Member[] })[] {
	const requests: (Span & { members: Member[] })[] = [];
	for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
		const { offset, length } = member;
		const last = requests.at(-1);
		const joined = last && Math.max(last.length, offset + length - last.offset);
		if (joined && offset - last.offset - last.length <= LONGEST_GAP && joined <= LONGEST_REQUEST) {
			last.length = joined;
			last.members.push(member);
		} else {
			requests.push({ offset, length, members: [member] });
		}
	}
	return requests;
}

/** The least span that holds all of these. */
export function enclosing(spans: Span[]): Span {
	const offset = spans.reduce((least, span) => Math.min(least, span.offset), Infinity);
	const end = spans.reduce((most, span) => Math.max(most, span.offset + span.length), 0);
	return { offset, length: end - offset };
}
