/** The registry last given to `register`, from which `read` and `write` take the codecs of others. */

import { type Fallbacks, type Loader, NO_FALLBACKS } from "../compressors/run.ts";
import { NUMCODECS, PRIVATE_CODEC } from "../names.ts";

/** The part of `zarr.registry` that this package uses. */
export interface Registry<Entry = unknown> {
	get(name: string): Entry | undefined;
	set(name: string, loader: Entry): unknown;
	delete(name: string): unknown;
}

/** For each loader of ours, the one of others that it replaced. */
export const replacedBy = new WeakMap<object, Loader | undefined>();

/** The entry under a name that is not ours: the one there now, or the one that ours replaced. */
export function othersEntry(registry: Registry, name: string): Loader | undefined {
	const loader = registry.get(name) as Loader | undefined;
	return loader && replacedBy.has(loader) ? replacedBy.get(loader) : loader;
}

let last: { registry: Registry; fallbacks: Fallbacks } | undefined;

/** @param replaced What our entries took the place of. Any other entry is the application's wish. */
export function remember(registry: Registry, replaced: Map<string, Loader | undefined>): void {
	const entry = (name: string) => othersEntry(registry, name);
	const isPreferred = (name: string) => entry(name) !== replaced.get(name);
	last = { registry, fallbacks: { entry, isPreferred } };
}

export function registeredFallbacks(): Fallbacks {
	return last?.fallbacks ?? NO_FALLBACKS;
}

export function isRegistered(): boolean {
	return last?.registry.get(NUMCODECS + PRIVATE_CODEC) !== undefined;
}
