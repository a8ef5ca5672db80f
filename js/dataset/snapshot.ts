/** A dataset as its metadata stood at one moment, with the coordinates that have been read since. */

import type { Signal } from "../base/abort.ts";
import type { Version } from "../io/traffic.ts";
import { fromJson } from "./attributes.ts";
import { type Axis, loadAxis } from "./axis.ts";
import { type Catalog, isIndex } from "./catalog.ts";
import { refuseInput, trafficOf, unlessAborted } from "./core.ts";
import { type Context, Member } from "./member.ts";
import type { Attributes, Variable } from "./types.ts";

export function listed(names: Iterable<string>): string {
	const all = [...names];
	return `${all.slice(0, 20).join(", ") || "none"}${all.length > 20 ? ", …" : ""}`;
}

export class Snapshot {
	readonly members: Map<string, Member>;
	readonly dims: Record<string, number>;
	readonly attrs: Attributes;
	readonly variables: Record<string, Variable>;
	readonly #axes = new Map<Member, { version: Version; axis: Promise<Axis> }>();

	constructor(
		context: Context,
		readonly catalog: Catalog,
	) {
		const { entries, attributes } = catalog;
		this.members = new Map(entries.map((entry) => [entry.name, new Member(context, entry)]));
		// Where arrays disagree, as during an append, the coordinate counts.
		const lengths = [...entries, ...entries.filter(isIndex)].flatMap(({ dims, shape }) =>
			dims.map((dim, axis) => [dim, shape[axis]]),
		);
		this.dims = Object.fromEntries(lengths);
		this.attrs = fromJson(attributes);
		this.variables = Object.fromEntries(
			Array.from(this.members, ([name, { variable }]) => [name, variable]),
		);
	}

	member(name: string): Member {
		return (
			this.members.get(name) ??
			refuseInput(`there is no variable ${String(name)}; there are ${listed(this.members.keys())}`)
		);
	}

	/** The array that labels a dimension, if there is one. */
	indexFor(dim: string): Member | undefined {
		const member = this.members.get(dim);
		return member && isIndex(member.entry) ? member : undefined;
	}

	/** Calls share one reading, which no signal stops. One that fails or is given up is not kept. */
	async axis(member: Member, signal?: Signal): Promise<Axis> {
		let kept = this.#axes.get(member);
		if (!kept || kept.version.isOutdated) {
			const version = trafficOf(member.context.store).hold(member.entry.folder);
			kept = { version, axis: loadAxis(member) };
		}
		this.#axes.set(member, kept);
		return unlessAborted(kept.axis, signal).catch((error) => {
			if (this.#axes.get(member) === kept) this.#axes.delete(member);
			throw error;
		});
	}
}
