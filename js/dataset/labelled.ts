/** A value that came from `read` says where it lies. Storing it elsewhere would go unnoticed. */

import type { Signal } from "../base/abort.ts";
import { refuseInput } from "./core.ts";
import type { Member } from "./member.ts";
import { axesOf, labelsPicked, type Pick } from "./selectors.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Labels } from "./types.ts";

/** The labels that a read result has on one of its dimensions. */
export function labelsIn(value: unknown, dim: string): Labels | undefined {
	const { dims, coords } = Object(value);
	return Array.isArray(dims) && dims.includes(dim) ? coords?.[dim] : undefined;
}

/** One grid is often float32 in one dataset, and float64 in another. */
const isSame = (a: unknown, b: unknown) =>
	`${a}` === `${b}` || (typeof a === "number" && Math.fround(a) === Math.fround(Number(b)));

/** @param picks The cells that it is for. One with no pick takes any labels. */
export async function checkPlace(
	snapshot: Snapshot,
	member: Member,
	value: unknown,
	picks: (Pick | undefined)[],
	signal: Signal | undefined,
): Promise<void> {
	const { name, dims } = member.entry;
	const given = Object(value).dims;
	if (!Array.isArray(given)) return;
	const shared = dims.filter((dim) => given.includes(dim));
	if (`${given.filter((dim) => dims.includes(dim))}` !== `${shared}`)
		refuseInput(`the values are on (${given.join(", ")}), and ${name} is on (${dims.join(", ")})`);
	const axes = await axesOf(snapshot, member, signal, (at) =>
		Boolean(picks[at] && labelsIn(value, dims[at] as string)),
	);
	for (const [dim, own] of Object.entries(labelsPicked(axes, picks))) {
		const theirs = labelsIn(value, dim) as Labels;
		// Another length is refused for its size.
		const isOff = (label: unknown, at: number) => at < theirs.length && !isSame(label, theirs[at]);
		const at = Array.prototype.findIndex.call(own, isOff);
		if (at < 0) continue;
		refuseInput(
			`the values have ${dim} ${theirs[at]} where the cells have ${own[at]}; read them by the cells' labels, or give their data alone`,
		);
	}
}
