/** Which objects, and which ranges of them, a selection needs. */

import type { Span } from "../base/types.ts";
import type { Layout } from "../metadata/types.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import type { Strand } from "./selection.ts";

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
export function* planObjects(layout: Layout, strands: Strand[]): Generator<ObjectPlan> {
	for (const piece of piecesOf(strands, layout.shard?.shape ?? layout.chunkShape)) {
		yield { key: objectKey(layout, piece.coords), piece };
	}
}

/** An object's piece, chunk by chunk. In a shard, their `coords` count within it. */
export function planChunks({ shard, chunkShape }: Layout, piece: Piece): Piece[] {
	return shard ? [...piecesOf(piece.strands, chunkShape, piece.corner)] : [piece];
}

/** Bytes between two wanted spans that cost less than another request does. */
const LONGEST_GAP = 8 * 1024;
/** One request's bytes are all in memory at once. */
const LONGEST_REQUEST = 16 * 2 ** 20;

/** Joins neighbouring spans into as few requests as is worth it. */
export function joinSpans<Member extends Span>(
	members: Member[],
	gap = 0,
): (Span & { members: Member[] })[] {
	const requests: (Span & { members: Member[] })[] = [];
	for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
		const { offset, length } = member;
		const last = requests.at(-1);
		const joined = last && Math.max(last.length, offset + length - last.offset);
		if (
			joined &&
			offset - last.offset - last.length <= Math.max(gap, LONGEST_GAP) &&
			joined <= LONGEST_REQUEST
		) {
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
