/** The wrapper's array extension: it gives each array that zarrita opens its layout. */

import { bytesOf, checkArray, nativeConstructor } from "../base/arrays.ts";
import { CodecError } from "../base/errors.ts";
import type { Chunk } from "../base/types.ts";
import { OPENED, type Opened } from "../io/access.ts";
import { createGetChunk } from "../io/get-chunk.ts";
import { folderOf, type Store, suppliedGetChunk, type ZarrArray } from "../io/objects.ts";
import { conventionOf } from "../io/packing-of.ts";
import { isV2 } from "../layout/codec-list.ts";
import type { CfOptions, Layout } from "../layout/types.ts";
import type { Pool } from "../pool/pool.ts";
import { Chain } from "../wasm/chain.ts";
import { isRegistered } from "../zarrita/registration.ts";
import { forArray, optionsFor } from "./documents.ts";
import type { Options } from "./options.ts";
import { rebuild } from "./rebuild.ts";
import { type Shown, show } from "./show.ts";
import type { Source } from "./source.ts";

export type Extension = (array: ZarrArray) => ZarrArray | Promise<ZarrArray>;

type GetChunk = (coords: number[], ...rest: never[]) => Promise<Chunk<unknown>>;

/** Whether `nanFill` applies: a viewer would hide the real values that equal the fill value. */
export function showsNanFill(layout: Layout, cf: CfOptions | undefined): boolean {
	return Boolean(cf?.nanFill && layout.dataType.startsWith("float") && conventionOf(layout));
}

/** Gives an array that is ours alone some members of its own. They shadow its class's. */
function withMembers(array: ZarrArray, members: object): ZarrArray {
	return Object.defineProperties(array, Object.getOwnPropertyDescriptors(members));
}

function getChunkOf(array: ZarrArray, { layout, isPrivate }: Shown, pool?: Pool): GetChunk {
	const zarritas: GetChunk = array.getChunk.bind(array);
	const isOurs = layout && !layout.foreign;
	const ours = isOurs
		? createGetChunk(array.store as Store, folderOf(array), layout, pool)
		: zarritas;
	// Without `register` or WebAssembly, zarrita's own codecs may do for an array that is not packed.
	const hasFallback = isOurs && !isPrivate && !conventionOf(layout);
	let hasCodecs = false;
	return async (coords, ...rest) => {
		// As zarrita does, an array looks its codecs up at its first read.
		hasCodecs ||= isRegistered();
		if (isPrivate && !hasCodecs) {
			const message =
				"withScaleOffset needs this package's codecs; call register(zarr.registry) first";
			throw new CodecError("invalid_config", message);
		}
		try {
			return await ours(coords, ...rest);
		} catch (error) {
			const { code } = Object(error);
			const isLacking = code === "wasm_unavailable" || (code === "invalid_config" && !hasCodecs);
			if (hasFallback && isLacking) return zarritas(coords, ...rest);
			throw error;
		}
	};
}

function opened(array: ZarrArray, source: Source, cf: CfOptions | undefined, pool?: Pool) {
	const shown = show(source, cf);
	const { layout } = shown;
	// zarrita has converted a v2 array of anything but numbers, which needs nothing from us.
	const base = layout || !isV2(source.array) ? rebuild(array, source, shown, cf) : array;
	const getChunk = getChunkOf(base, shown, pool);
	const state: Opened = { layout, getChunk, pool };
	const nanFill = layout && showsNanFill(layout, cf) && { fillValue: Number.NaN };
	return { shown, array: withMembers(base, { getChunk, [OPENED]: state, ...nanFill }) };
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
		return withMembers(array, { getChunk: () => Promise.reject(refusal), [OPENED]: state });
	}
	const { layout, isApplied } = own.shown;
	if (!layout || !isApplied || inner.length === 0) return applyAll(own.array, inner);

	const raw = open(undefined).array;
	const [members, ours] = [Reflect.ownKeys(raw), suppliedGetChunk(raw)];
	const extended = await applyAll(raw, inner);
	const added = Reflect.ownKeys(extended).filter((member) => !members.includes(member));
	const additions = Object.fromEntries(
		added.map((member) => [member, Reflect.get(extended, member)]),
	);
	const getChunk = suppliedGetChunk(extended) !== ours && {
		getChunk: unpackingOver(extended, layout),
	};
	return withMembers(own.array, { ...additions, ...getChunk });
}
