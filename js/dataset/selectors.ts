/** From a caller's selectors to a selection by index, and back to the labels that it picked. */

import type { Signal } from "../base/abort.ts";
import type { Axis } from "./axis.ts";
import {
	CodecError,
	checkMembers,
	isList,
	isRecord,
	mapValues,
	refuseInput,
	select,
	within,
} from "./core.ts";
import { indexNear, indexOfLabel, indicesBetween } from "./look-up.ts";
import type { Member } from "./member.ts";
import { listed, type Snapshot } from "./snapshot.ts";
import type { Labels } from "./types.ts";

/** One axis of a selection by index. */
export interface Pick {
	selection: unknown;
	/** Whether the caller gave a list. A range across the date line is one too, but is never paired. */
	isList: boolean;
}

export const WHOLE: Pick = { selection: null, isList: false };

/** A caller may reuse a selector, or move a Date on, while the coordinate is fetched. */
function copied(given: unknown, depth = 3): unknown {
	const inner = (each: unknown) => copied(each, depth - 1);
	if (depth === 0) return given;
	if (given instanceof Date) return new Date(given);
	if (isList(given)) return Array.from(given, inner);
	return isRecord(given) ? mapValues(given, inner) : given;
}

function eachOf(given: unknown, find: (label: unknown) => number): Pick {
	return {
		selection: isList(given) ? Array.from(given, find) : find(given),
		isList: isList(given),
	};
}

async function pickOn(dim: string, selector: unknown, axisOf: () => Promise<Axis>): Promise<Pick> {
	if (selector == null) return WHOLE;
	if (!isRecord(selector)) {
		const axis = await axisOf();
		return eachOf(selector, (label) => indexOfLabel(axis, label));
	}
	const kind = ["index", "near"].find((name) => name in selector);
	if ("start" in selector || "stop" in selector)
		refuseInput(`${dim} takes a slice as { index: slice }`);
	checkMembers(selector, `the selector of ${dim}`, kind ? [kind] : ["from", "to", "near", "index"]);
	if (
		kind === "index" &&
		(selector.index == null ||
			(typeof selector.index === "number" && !Number.isInteger(selector.index)))
	) {
		refuseInput(
			`${dim} takes a whole number, a list or a slice as its index; found ${selector.index}`,
		);
	}
	if (kind === "index") return { selection: selector.index, isList: isList(selector.index) };
	if (!kind && selector.from == null && selector.to == null) return WHOLE;
	const axis = await axisOf();
	if (kind) return eachOf(selector.near, (label) => indexNear(axis, label));
	return { selection: indicesBetween(axis, selector.from, selector.to), isList: false };
}

function refuseDimension(snapshot: Snapshot, { entry }: Member, name: string): never {
	const other = snapshot.members.get(name)?.entry.dims;
	if (other && other.length > 0 && !snapshot.indexFor(name)) {
		const advice = `read it with coordinate("${name}"), find the cell, and give { index } for ${other.join(" and ")}`;
		refuseInput(`${name} is a coordinate on (${other.join(", ")}), and no dimension; ${advice}`);
	}
	refuseInput(`${entry.name} has no dimension ${name}; it has ${listed(entry.dims)}`);
}

/** The labels of one of a variable's axes, which must be as many as its cells. */
async function axisAlong(
	snapshot: Snapshot,
	{ entry }: Member,
	at: number,
	signal?: Signal,
): Promise<Axis> {
	const dim = entry.dims[at] as string;
	const coordinate =
		snapshot.indexFor(dim) ??
		refuseInput(`${dim} has no coordinate, and so no labels; select by { index }`);
	if (coordinate.entry.shape[0] === entry.shape[at]) return snapshot.axis(coordinate, signal);
	const lengths = `${entry.name} has ${entry.shape[at]} cells along ${dim}, and its coordinate ${coordinate.entry.shape[0]}`;
	throw new CodecError(
		"invalid_config",
		`${lengths}; if an append is under way, call refresh() once it has ended`,
	);
}

export async function picksOf(
	snapshot: Snapshot,
	member: Member,
	selectors: unknown,
	signal?: Signal,
): Promise<Pick[]> {
	const given = selectors ?? {};
	if (!isRecord(given))
		refuseInput("selectors are given by dimension, as in { lat: { near: 52.4 } }");
	const { dims, shape } = member.entry;
	for (const name of Object.keys(given))
		if (!dims.includes(name)) refuseDimension(snapshot, member, name);
	return Promise.all(
		dims.map(async (dim, at) => {
			try {
				const pick = await pickOn(dim, Object.hasOwn(given, dim) ? copied(given[dim]) : null, () =>
					axisAlong(snapshot, member, at, signal),
				);
				select([shape[at] as number], [pick.selection], "outer");
				return pick;
			} catch (error) {
				throw `${Object(error).message}`.includes(`${dim} `) ? error : within(dim, error);
			}
		}),
	);
}

/** The indices that a selection of one axis stands for. */
export function indicesIn(selection: unknown, length: number): Float64Array {
	const { count, indices } = select([length], [selection], "outer").strands[0] as ReturnType<
		typeof select
	>["strands"][0];
	const [series] = indices as [(typeof indices)[0]];
	return "step" in series
		? new Float64Array(count).map((_, at) => series.start + at * series.step)
		: series;
}

/** Starts to read a variable's coordinates. One that cannot be read at all is left out. */
export function axesOf(
	snapshot: Snapshot,
	member: Member,
	signal?: Signal,
	isWanted = (_at: number) => true,
): Promise<(Axis | undefined)[]> {
	const isReadable = (dim: string) =>
		snapshot.indexFor(dim)?.refusal === undefined && snapshot.indexFor(dim);
	return Promise.all(
		member.entry.dims.map((dim, at) =>
			isWanted(at) && isReadable(dim) ? axisAlong(snapshot, member, at, signal) : undefined,
		),
	);
}

export function labelsPicked(
	axes: (Axis | undefined)[],
	picks: (Pick | undefined)[],
): Record<string, Labels> {
	return Object.fromEntries(
		axes.flatMap((axis, at) =>
			axis ? [[axis.name, axis.labelsAt(indicesIn(picks[at]?.selection, axis.length))]] : [],
		),
	);
}
