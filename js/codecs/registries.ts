/** The registries that were given to `register`, which are where the codecs of others come from. */

import type { Loader, OtherCodecs } from "./codec.ts";

/** The part of `zarr.registry` that this package uses. */
export interface Registry<Entry = unknown> {
	get(name: string): Entry | undefined;
	set(name: string, loader: Entry): unknown;
	delete(name: string): unknown;
}

/** For each loader of ours, the one of others that it replaced. */
export const replacedBy = new WeakMap<object, Loader | undefined>();

/** The entry under a name that is not ours: the one there now, or the one that ours replaced. */
export function theirEntry(registry: Registry, name: string): Loader | undefined {
	const loader = registry.get(name) as Loader | undefined;
	return loader && replacedBy.has(loader) ? replacedBy.get(loader) : loader;
}

interface Registration {
	registry: Registry;
	/** What our entries took the place of. Any other entry is the application's wish. */
	replaced: Map<string, Loader | undefined>;
}

/** Newest first. */
let registrations: Registration[] = [];

/** Returns a function that takes the registry to the back, behind all that are still in use. */
export function addRegistration(added: Registration): () => void {
	const others = () => registrations.filter(({ registry }) => registry !== added.registry);
	registrations = [added, ...others()];
	return () => {
		registrations = [...others(), added];
	};
}

const holderOf = (name: string) => registrations.find(({ registry }) => theirEntry(registry, name));

export const REGISTERED_CODECS: OtherCodecs = {
	current: (name) =>
		registrations.map(({ registry }) => registry.get(name) as Loader | undefined).find(Boolean),
	theirs(name) {
		const holder = holderOf(name);
		return holder && theirEntry(holder.registry, name);
	},
	isPreferred(name) {
		const holder = holderOf(name);
		return holder !== undefined && theirEntry(holder.registry, name) !== holder.replaced.get(name);
	},
};
