/** Finds the layout of a zarrita array, which hides its codecs. */

import { CodecError } from "../base/errors.ts";
import { appliedNames } from "../layout/cf.ts";
import { layoutOf } from "../layout/layout.ts";
import type { CfOptions, Layout } from "../layout/types.ts";
import type { Pool } from "../pool/pool.ts";
import { rebuild } from "../store/rebuild.ts";
import { show } from "../store/show.ts";
import { lookUp, type Source } from "../store/source.ts";
import { suppliedGetChunk, type ZarrArray } from "./objects.ts";
import { type Signal, unlessAborted } from "./tasks.ts";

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

function agrees(layout: Layout, array: ZarrArray, cf: CfOptions | undefined): boolean {
	const { shape, chunkShape, dataType, fill } = layout;
	const [own, stored] = [Number(array.fillValue), Number(fill.value)];
	// zarrita leaves a fill value that it cannot read as text.
	const isSameFill =
		typeof array.fillValue === "string" ||
		own === stored ||
		(Number.isNaN(own) && (Number.isNaN(stored) || cf?.nanFill === true));
	return (
		isSameFill &&
		dataType === array.dtype &&
		`${shape} ${chunkShape}` === `${array.shape} ${array.chunks}`
	);
}

/** `corrected` is what the wrapper would open, where codecs of others need zarrita's pipeline. */
type Found = Opened & { corrected?: ZarrArray };

/** A document that the wrapper corrected may be behind a raw array, as after `zarr.create`. */
function matching(source: Source | undefined, array: ZarrArray): Found {
	if (!source) return { layout: undefined };
	const mayBeUnpacked = source.cf && appliedNames(array.attrs ?? {}, source.cf).length === 0;
	for (const cf of mayBeUnpacked ? [source.cf, undefined] : [undefined]) {
		const layout = layoutOf(source, cf);
		if (!layout || !agrees(layout, array, cf)) continue;
		return layout.foreign
			? { layout, corrected: rebuild(array, source, show(source, cf), cf) }
			: { layout };
	}
	return { layout: undefined };
}

const lookedUp = new WeakMap<ZarrArray, Promise<Found>>();

function lookUpOnce(array: ZarrArray, signal: Signal | undefined): Promise<Found> {
	const found = lookedUp.get(array) ?? lookUp(array).then((source) => matching(source, array));
	lookedUp.set(array, found);
	return unlessAborted(found, signal).catch((error) => {
		// After an abort too: the request may never be answered.
		lookedUp.delete(array);
		throw error;
	});
}

interface Access extends Pick<Opened, "layout" | "pool"> {
	/** The layout, if nothing stands between it and the store: no codec or `getChunk` of others. */
	direct: Layout | undefined;
	/** Otherwise, the array whose `getChunk` to call. */
	chunked: ZarrArray;
}

export async function accessTo(array: ZarrArray, signal?: Signal): Promise<Access> {
	if (typeof array?.getChunk !== "function" || !array.store || !Array.isArray(array.shape)) {
		const message = "expected an array from zarr.open or zarr.create; await it if it is a promise";
		throw new CodecError("invalid_input", message);
	}
	const found: Found = Reflect.get(array, OPENED) ?? (await lookUpOnce(array, signal));
	const { layout, refusal, pool, corrected } = found;
	if (refusal) throw refusal;
	const isUntouched = suppliedGetChunk(array) === found.getChunk;
	const direct = isUntouched && !layout?.foreign ? layout : undefined;
	return { layout, direct, chunked: (isUntouched && corrected) || array, pool };
}
