/** Finds the pipeline of a zarrita array, which hides its codecs. */

import { type Signal, unlessAborted } from "../base/abort.ts";
import { isChunk } from "../base/arrays.ts";
import { type ElementType, isNumeric, isVariable } from "../base/data-types.ts";
import { CodecError, refuseInput, within } from "../base/errors.ts";
import type { Chunk } from "../base/types.ts";
import { elementsIn } from "../codecs/foreign.ts";
import { REGISTERED_CODECS } from "../codecs/registries.ts";
import { asChunk } from "../io/caller-array.ts";
import type { Readable } from "../io/read.ts";
import { type Store, StoredArray } from "../io/store.ts";
import { readFillValue } from "../metadata/blanks.ts";
import { appliedNames, cfLayerOf } from "../metadata/cf.ts";
import type { CfOptions, Layout } from "../metadata/types.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { correctArray, rebuild } from "./corrected-array.ts";
import { checkCodecs, contained, folderOf, hasUsualGetChunk, type ZarrArray } from "./internals.ts";
import { sourceLayout } from "./private-codec.ts";
import { lookUp, type Source } from "./source.ts";

/** What is known of an array. The wrapper leaves it on those that it opens. */
export interface Opened extends Pick<Readable, "pool" | "cache"> {
	/** Undefined if its store has no document that it agrees with. */
	stored?: StoredArray;
	/** Why it cannot be read, if it cannot. */
	refusal?: unknown;
	/** The wrapper's `getChunk`, which does no more than the pipeline does. */
	getChunk?: object;
	/** The array that the wrapper would make of it, for zarrita to run codecs that we cannot. */
	corrected?(): ZarrArray;
	/** Whether it has the stored values, though its store's wrapper would unpack them. */
	isLeftPacked?: boolean;
}

/** A symbol, because that survives zarrita's proxies. */
export const OPENED = Symbol("opened");

export function storedArrayOf(array: ZarrArray, layout: Layout): StoredArray {
	const pipeline = new Pipeline(layout, REGISTERED_CODECS);
	return new StoredArray(array.store as Store, folderOf(array), pipeline);
}

function agrees(layout: Layout, array: ZarrArray, cf: CfOptions | undefined): boolean {
	const { shape, chunkShape, dataType, fill } = layout;
	const [own, stored] = [Number(array.fillValue), Number(fill.value)];
	// zarrita leaves a fill value that it cannot read as text.
	const isSameFill = isNumeric(dataType)
		? typeof array.fillValue === "string" ||
			own === stored ||
			(Number.isNaN(own) && (Number.isNaN(stored) || cf?.nanFill === true))
		: readFillValue(dataType, array.fillValue) === fill.value;
	const isSameGrid = `${shape} ${chunkShape}` === `${array.shape} ${array.chunks}`;
	return isSameFill && dataType === array.dtype && isSameGrid;
}

/** A document that the wrapper corrected may be behind a raw array, as after `zarr.create`. */
function matching(source: Source | undefined, array: ZarrArray): Opened {
	if (!source) return {};
	const mayBeUnpacked = source.cf && appliedNames(array.attrs ?? {}, source.cf).length === 0;
	for (const cf of mayBeUnpacked ? [source.cf, undefined] : [undefined]) {
		const layout = sourceLayout(source, cfLayerOf(source, cf));
		// `wrapFetch` may show a shard's inner chunks to a store that cannot reach the shard.
		if (!agrees(layout, array, cf) || (layout.shard && !("getRange" in array.store))) continue;
		return {
			stored: storedArrayOf(array, layout),
			corrected: () => rebuild(array, source, correctArray(source, cf), cf),
			isLeftPacked: source.isApplied === true && !cf,
		};
	}
	return {};
}

const lookedUp = new WeakMap<ZarrArray, Promise<Opened>>();

function lookUpOnce(array: ZarrArray, signal: Signal | undefined): Promise<Opened> {
	const found = lookedUp.get(array) ?? lookUp(array).then((source) => matching(source, array));
	lookedUp.set(array, found);
	return unlessAborted(found, signal).catch((error) => {
		// After an abort too: the request may never be answered.
		lookedUp.delete(array);
		throw error;
	});
}

export function checkZarrArray(array: ZarrArray): void {
	if (typeof array?.getChunk !== "function" || !array.store || !Array.isArray(array.shape)) {
		refuseInput("expected an array from zarr.open or zarr.create; await it if it is a promise");
	}
}

/** `direct` is there if nothing stands between us and the store: no codec or `getChunk` of others. */
export async function accessTo(array: ZarrArray, signal?: Signal) {
	checkZarrArray(array);
	const opened: Opened = Reflect.get(array, OPENED) ?? (await lookUpOnce(array, signal));
	if (opened.refusal) throw opened.refusal;
	const isUsual = hasUsualGetChunk(array, opened.getChunk);
	const canRun = isUsual && opened.stored?.pipeline.missingCodecs.length === 0;
	return { ...opened, isUsual, direct: canRun ? opened.stored : undefined };
}

/** zarrita's own failures become ours. A store's error stays as it is. */
function asCodecError(error: Error): unknown {
	if (error?.cause instanceof CodecError && !(error instanceof CodecError)) return error.cause;
	if (!/^(CodecPipeline|UnknownCodec|InvalidMetadata)Error$/.test(error?.name)) return error;
	const code = error.name === "CodecPipelineError" ? "invalid_input" : "invalid_config";
	return new CodecError(code, error.message, { cause: error, codec: Object(error).codec });
}

async function suppliedChunk(array: ZarrArray, coords: number[], signal?: Signal) {
	const dataType = array.dtype as ElementType;
	try {
		const chunk = await array.getChunk(coords, { signal } as never);
		const data = elementsIn(isChunk(chunk) && chunk.data, dataType, "the data from getChunk");
		if (Array.isArray(data) !== isVariable(dataType) && dataType !== "bool") {
			refuseInput(`the data from getChunk is not of the class that zarrita has for ${dataType}`);
		}
		const { stride } = isNumeric(dataType)
			? asChunk(chunk, array.chunks, "the chunk")
			: (chunk as Chunk);
		return { data, stride };
	} catch (error) {
		throw within(`chunk [${coords}] of "${folderOf(array)}"`, asCodecError(error as Error));
	}
}

export async function readableOf(array: ZarrArray, signal?: Signal): Promise<Readable> {
	const { direct, stored, isUsual, corrected, pool, cache } = await accessTo(array, signal);
	const isForZarrita = !direct && stored && isUsual;
	if (isForZarrita) {
		await checkCodecs(array, stored.pipeline.missingCodecs).catch((error) =>
			Promise.reject(asCodecError(error)),
		);
	}
	const supplier = (isForZarrita && corrected?.()) || array;
	return {
		shape: array.shape,
		chunkShape: array.chunks,
		dataType: array.dtype as ElementType,
		from: direct ?? ((coords, itsSignal) => suppliedChunk(supplier, coords, itsSignal)),
		contain: (elements) => contained(array, elements),
		pool,
		cache,
	};
}
