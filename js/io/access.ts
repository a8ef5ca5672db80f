/** Finds the layout of a zarrita array, which hides its codecs. */

import { CodecError } from "../errors.ts";
import { appliedNames } from "../layout/cf.ts";
import { layoutOf } from "../layout/layout.ts";
import type { Layout } from "../layout/types.ts";
import { lookUp, type Source } from "../store/source.ts";
import type { Pool } from "../workers/pool.ts";
import type { ZarrArray } from "./objects.ts";

/** What the wrapper leaves on an array that it opened. A symbol survives zarrita's proxies. */
export interface Opened {
	/** Undefined for an array of anything but numbers. */
	layout: Layout | undefined;
	/** Why it cannot be read, if it cannot. */
	refusal?: unknown;
	/** The `getChunk` that does no more than the layout says. */
	getChunk?: unknown;
	pool?: Pool | undefined;
}

export const OPENED = Symbol("opened");

export function agrees(layout: Layout, array: ZarrArray): boolean {
	const { shape, chunkShape, dataType } = layout;
	return dataType === array.dtype && `${shape} ${chunkShape}` === `${array.shape} ${array.chunks}`;
}

/** A document that the wrapper corrected may be behind a raw array, as after `zarr.create`. */
function matchingLayout(source: Source | undefined, array: ZarrArray): Layout | undefined {
	if (!source) return undefined;
	const isRaw = source.cf && appliedNames(array.attrs ?? {}, source.cf).length > 0;
	const layout = layoutOf(source, isRaw ? undefined : source.cf);
	return layout && agrees(layout, array) ? layout : undefined;
}

const lookedUp = new WeakMap<ZarrArray, Promise<Opened>>();

function lookUpOnce(array: ZarrArray): Promise<Opened> {
	const opened =
		lookedUp.get(array) ??
		lookUp(array).then((source) => ({ layout: matchingLayout(source, array) }));
	lookedUp.set(array, opened);
	opened.catch(() => lookedUp.delete(array));
	return opened;
}

interface Access extends Pick<Opened, "layout" | "pool"> {
	/** The layout, if nothing stands between it and the store: no codec or `getChunk` of others. */
	direct: Layout | undefined;
}

export async function accessTo(array: ZarrArray): Promise<Access> {
	if (typeof array?.getChunk !== "function" || !array.store || !Array.isArray(array.shape)) {
		const message = "expected an array from zarr.open or zarr.create; await it if it is a promise";
		throw new CodecError("invalid_input", message);
	}
	const opened: Opened = Reflect.get(array, OPENED) ?? (await lookUpOnce(array));
	const { layout, refusal, pool } = opened;
	if (refusal) throw refusal;
	// zarrita's own is on the prototype. Reading the member would give a proxy's bound copy.
	const supplied = Object.getOwnPropertyDescriptor(array, "getChunk")?.value;
	const isDirect = supplied === opened.getChunk && !layout?.foreign;
	return { layout, direct: isDirect ? layout : undefined, pool };
}
