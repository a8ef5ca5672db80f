/** The wrapper's array extension: it gives each array that zarrita opens its layout. */

import { bytesOf, checkArray, nativeConstructor } from "../arrays.ts";
import { Chain } from "../core/chain.ts";
import { scalarOf } from "../data-types.ts";
import { CodecError } from "../errors.ts";
import { OPENED, type Opened } from "../io/access.ts";
import { createGetChunk } from "../io/get-chunk.ts";
import { folderOf, type Store, type ZarrArray } from "../io/objects.ts";
import { conventionOf } from "../io/packing-of.ts";
import type { CfOptions, Layout } from "../layout/types.ts";
import type { Chunk } from "../types.ts";
import type { Pool } from "../workers/pool.ts";
import { isRegistered } from "../zarrita/registration.ts";
import { forArray, optionsFor } from "./documents.ts";
import type { Options } from "./options.ts";
import { overriding } from "./overriding.ts";
import { metadataOf, type Shown, show } from "./show.ts";
import { type Source, withApplied, withoutApplied } from "./source.ts";

export type Extension = (array: ZarrArray) => ZarrArray | Promise<ZarrArray>;

type GetChunk = (coords: number[], ...rest: never[]) => Promise<Chunk<unknown>>;
type ArrayClass = new (store: object, path: string, metadata: object) => ZarrArray;

/** Whether `nanFill` applies: a viewer would hide the real values that equal the fill value. */
export function showsNanFill(layout: Layout, cf: CfOptions | undefined): boolean {
	return Boolean(cf?.nanFill && layout.dataType.startsWith("float") && conventionOf(layout));
}

/** A new array of zarrita's from a source. The one that it opened may be a stand-in. */
function rebuild(array: ZarrArray, source: Source, shown: Shown, cf: CfOptions | undefined) {
	const { layout, isApplied } = shown;
	const stored = withoutApplied(array.attrs ?? {}, source);
	const metadata = metadataOf(shown);
	const hasFill = layout && typeof metadata.fill_value === "string";
	return new (array.constructor as ArrayClass)(array.store, array.path, {
		...metadata,
		...(hasFill && { fill_value: scalarOf(layout.dataType, layout.fill.value) }),
		dimension_names: Reflect.get(array, "dimensionNames"),
		attributes: isApplied && cf ? withApplied(stored, cf) : stored,
	});
}

function getChunkOf(array: ZarrArray, { layout, isPrivate }: Shown, pool?: Pool): GetChunk {
	const zarritas: GetChunk = array.getChunk.bind(array);
	const isOurs = layout && !layout.foreign;
	const ours = isOurs
		? createGetChunk(array.store as Store, folderOf(array), layout, pool)
		: zarritas;
	let mayRead = !isPrivate;
	return async (coords, ...rest) => {
		// As zarrita does, an array looks its codecs up at its first read.
		mayRead ||= isRegistered();
		if (!mayRead) {
			const message =
				"withScaleOffset needs this package's codecs; call register(zarr.registry) first";
			throw new CodecError("invalid_config", message);
		}
		try {
			return await ours(coords, ...rest);
		} catch (error) {
			// Without WebAssembly, zarrita's own filters may still do.
			const isFilter =
				(error as CodecError)?.code === "wasm_unavailable" && isOurs && !conventionOf(layout);
			if (isFilter && !isPrivate) return zarritas(coords, ...rest);
			throw error;
		}
	};
}

function opened(array: ZarrArray, source: Source, cf: CfOptions | undefined, pool?: Pool) {
	const shown = show(source, cf);
	const { layout } = shown;
	// zarrita has converted a v2 array of anything but numbers, which needs nothing from us.
	const base = layout || source.array.node_type ? rebuild(array, source, shown, cf) : array;
	const getChunk = getChunkOf(base, shown, pool);
	const state: Opened = { layout, getChunk, pool };
	const nanFill = layout && showsNanFill(layout, cf) && { fillValue: Number.NaN };
	return { shown, array: overriding(base, { getChunk, [OPENED]: state, ...nanFill }) };
}

/** Applies CF attributes to the chunks that another extension supplies, such as a virtual format. */
function unpackingOver(raw: ZarrArray, layout: Layout): GetChunk {
	const chain = new Chain(layout.dataType, layout.elementCodecs.slice(0, 1));
	return async (coords, ...rest) => {
		const chunk = await raw.getChunk(coords, ...rest);
		const codes = checkArray(chunk.data, chain.summary.encoded, "the data from getChunk");
		const { buffer } = bytesOf(chain.array("decode", codes), "the chunk");
		return { ...chunk, data: new (nativeConstructor(layout.dataType))(buffer) };
	};
}

/** The members that extensions added to an array. */
function additions(before: ZarrArray, after: ZarrArray): object {
	const added = Reflect.ownKeys(after).filter((member) => !(member in before));
	return Object.fromEntries(added.map((member) => [member, Reflect.get(after, member)]));
}

export async function applyAll(array: ZarrArray, extensions: Extension[]): Promise<ZarrArray> {
	let extended = array;
	for (const extension of extensions) extended = await extension(extended);
	return extended;
}

/** @param inner The inner store's extensions. They stand below CF, so they see the stored values. */
export async function extend(
	array: ZarrArray,
	source: Source,
	options: Options,
	inner: Extension[],
) {
	const cf = optionsFor(source, options.cf);
	const open = (how: CfOptions | undefined) =>
		forArray(folderOf(array), () => opened(array, source, how, options.pool));
	let own: ReturnType<typeof open>;
	try {
		own = open(cf);
	} catch (refusal) {
		// It was not refused when its document was fetched, so it is one of a consolidated group.
		const state: Opened = { layout: undefined, refusal };
		return overriding(array, { getChunk: () => Promise.reject(refusal), [OPENED]: state });
	}
	const { layout, isApplied } = own.shown;
	if (!layout || !isApplied || inner.length === 0) return applyAll(own.array, inner);

	const raw = open(undefined).array;
	const extended = await applyAll(raw, inner);
	const supplied = (from: ZarrArray) => Object.getOwnPropertyDescriptor(from, "getChunk")?.value;
	const getChunk = supplied(extended) !== supplied(raw) && {
		getChunk: unpackingOver(extended, layout),
	};
	return overriding(own.array, { ...additions(raw, extended), ...getChunk });
}
