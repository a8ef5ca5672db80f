/** What `append` makes sure of before it packs anything. */

import type { Scalar } from "../base/types.ts";
import { type Axis, directionOf, type Key } from "./axis.ts";
import { type Catalog, type Entry, entriesIn, isIndex } from "./catalog.ts";
import { elementCount, isChunk, isList, isNumeric, refuseInput } from "./core.ts";
import type { Member } from "./member.ts";
import { listed } from "./snapshot.ts";
import { NOT_A_TIME } from "./times.ts";
import { heldAs } from "./values.ts";

export const lengthOf = ({ dims, shape }: Entry, dim: string) => shape[dims.indexOf(dim)] as number;

export function arraysOn(
	catalog: Catalog,
	folder: string,
	dim: string,
	values: Record<string, unknown>,
): Entry[] {
	const entries = catalog.entries.filter(({ dims }) => dims.includes(dim));
	if (entries.length === 0)
		refuseInput(
			`there is no dimension ${dim}; there are ${listed(new Set(catalog.entries.flatMap(({ dims }) => dims)))}`,
		);
	const below = entriesIn(
		catalog.listing,
		(parent) => parent !== folder && parent.startsWith(folder),
	);
	const above = entriesIn(
		catalog.listing,
		(parent) => parent !== folder && folder.startsWith(parent),
	);
	const hasOwn = (entry: Entry) =>
		below.some(
			(other) =>
				isIndex(other) &&
				other.name === dim &&
				entry.folder.startsWith(other.folder.slice(0, -dim.length - 1)),
		);
	const shared =
		entries.find((entry) => !entry.folder.startsWith(folder)) ??
		below.find((entry) => entry.dims.includes(dim) && !hasOwn(entry)) ??
		above.find((entry) => entry.dims.includes(dim) && !entries.some(isIndex));
	if (shared)
		refuseInput(
			`${dim} is shared with "${shared.folder}" in another group, which would be left behind`,
		);
	const names = entries.map(({ name }) => name);
	const stray = Object.keys(values).find((name) => !names.includes(name));
	if (stray !== undefined)
		refuseInput(`${stray} is no array on ${dim}; those are ${listed(names)}`);
	const left = names.filter((name) => !Object.hasOwn(values, name) || values[name] === undefined);
	if (left.length > 0)
		refuseInput(
			`append needs a value for every array on ${dim}, and has none for ${listed(left)}; NaN marks one as missing`,
		);
	const twice = entries.find(({ dims }) => dims.indexOf(dim) !== dims.lastIndexOf(dim));
	if (twice) refuseInput(`${twice.name} has ${dim} twice, and so cannot grow along it`);
	return entries;
}

/** The steps that are added: the labels, or else what the first list of values holds. */
export function countOf(entries: Entry[], dim: string, values: Record<string, unknown>): number {
	for (const entry of entries.toSorted((a, b) => Number(b.name === dim) - Number(a.name === dim))) {
		const value = values[entry.name];
		const cells = isChunk(value)
			? elementCount(value.shape)
			: isList(value)
				? value.length
				: undefined;
		const perStep = elementCount(entry.shape.filter((_, axis) => entry.dims[axis] !== dim));
		if (entry.name === dim) return cells ?? 1;
		if (cells !== undefined && perStep > 0) return Math.ceil(cells / perStep);
	}
	return 1;
}

/** The new labels, as the coordinate will hold them. */
export function labelsOf(coordinate: Member, given: unknown): Key[] {
	const { dataType, packing } = coordinate.variable;
	const { value } = coordinate.assign(isList(given) || isChunk(given) ? given : [given]);
	const labels = Array.from((isChunk(value) ? value.data : value) as ArrayLike<Key>);
	const masks = coordinate.timeMasks;
	if (masks)
		return labels.map((label) => (masks.includes(label as Scalar) ? NOT_A_TIME : BigInt(label)));
	if (!isNumeric(dataType)) return labels;
	if (!packing?.storedType.includes("int"))
		return labels.map((label) => heldAs(dataType, label as Scalar));
	const { scale, offset } = packing;
	return labels.map((label) =>
		heldAs(dataType, Math.round((Number(label) - offset) / scale) * scale + offset),
	);
}

/** Refuses labels that would leave a sorted coordinate unsorted, or that text has already. */
export function checkContinues(old: Axis, added: Key[]): void {
	if (Array.isArray(old.values)) {
		const seen = new Set<Key>(old.values);
		const repeat = added.find((label) => seen.has(label) || !seen.add(label));
		if (repeat !== undefined && old.dataType === "string")
			refuseInput(`${old.name} already has ${repeat}`);
		return;
	}
	if (old.direction === 0) return;
	const joined = [...Array.from(old.values.subarray(-1) as ArrayLike<Key>), ...added];
	const directionAt = (at: number) =>
		directionOf(joined.slice(Math.max(0, at - 1), at + 1) as never);
	const direction = old.length > 1 || old.time ? old.direction : directionAt(1);
	const wrong = joined.findIndex(
		(_, at) => directionAt(at) === 0 || (at > 0 && directionAt(at) !== direction),
	);
	if (wrong < 0) return;
	const shown = (at: number) => (old.time ? old.time.spell(joined[at] as Scalar) : joined[at]);
	const after = wrong > 0 ? ` after ${shown(wrong - 1)}` : "";
	refuseInput(
		`${shown(wrong)} does not continue ${old.name}${after}; to change cells that are there, use write`,
	);
}
