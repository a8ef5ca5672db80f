/** `read`, `write` and `copy`, for zarrita's arrays and a dataset's variables. */

import { unlessAborted } from "../base/abort.ts";
import { className, isChunk } from "../base/arrays.ts";
import { isNumeric } from "../base/data-types.ts";
import { CodecError, reading, refuseInput } from "../base/errors.ts";
import { type CallOptions, checkOptions } from "../io/call.ts";
import { type CopyOptions, copyArray } from "../io/copy.ts";
import { type ArrayVariable, handleOf } from "../io/handle.ts";
import { checkReadOptions, readSelection, valueOrChunk } from "../io/read.ts";
import type { ChunkResult, ReadOptions, ReadResult } from "../io/read-types.ts";
import { type Store, StoredArray } from "../io/store.ts";
import { trafficOf } from "../io/traffic.ts";
import { type WriteOptions, type WriteValue, writeInTurn } from "../io/write.ts";
import { conventionOf } from "../pipeline/packing.ts";
import { type ListSelection, type Selection, select } from "../pipeline/selection.ts";
import { accessTo, checkZarrArray, readableOf } from "./access.ts";
import { folderOf, type ZarrArray } from "./internals.ts";

type AnyArray = ZarrArray | ArrayVariable;

/** Reads a selection of a zarrita array, in C order. Only the selected codes are unpacked. */
export function read<
	D extends string,
	const Selected extends ListSelection | null = null,
	const Options extends ReadOptions = Record<never, never>,
>(
	array: ZarrArray<D> | ArrayVariable<D>,
	selection?: Selected,
	// The second part gives a callback's parameters their types.
	options?: Options & Pick<ReadOptions, "onProgress">,
): Promise<ReadResult<D, Selected, Options>>;
export function read(
	array: AnyArray,
	selection?: unknown,
	options?: ReadOptions,
): Promise<unknown> {
	return readLists("outer", array, selection, options);
}

/** As `read`, but the lists are paired. The points are the result's first axis. */
export function readPoints<
	D extends string,
	const Options extends ReadOptions = Record<never, never>,
>(
	array: ZarrArray<D> | ArrayVariable<D>,
	selection: ListSelection,
	options?: Options & Pick<ReadOptions, "onProgress">,
): Promise<ChunkResult<D, Options>>;
export function readPoints(
	array: AnyArray,
	selection: unknown,
	options?: ReadOptions,
): Promise<unknown> {
	return readLists("paired", array, selection, options);
}

async function readLists(
	lists: "outer" | "paired",
	array: AnyArray,
	selection: unknown,
	given: ReadOptions = {},
) {
	const options = checkReadOptions(given);
	options.signal?.throwIfAborted();
	const own = handleOf(array)?.open();
	if (!own) checkZarrArray(array as ZarrArray);
	const selected = select((own ?? array).shape, selection, lists);
	const readable = own ?? (await readableOf(array as ZarrArray, options.signal));
	return valueOrChunk(readable, await readSelection(readable, selected, options), options);
}

const AS_CODES =
	"this array has its stored codes, not the values of its scale_factor and add_offset";
const REOPEN = "to write those, open it again through withScaleOffset with { cf: true }";

async function writableOf(array: ZarrArray, value: unknown, { signal }: CallOptions) {
	const { direct, stored, isLeftPacked } = await accessTo(array, signal);
	if (!isNumeric(array.dtype)) {
		const message = `write takes numbers, and this is ${array.dtype}`;
		throw new CodecError("unsupported_data_type", message);
	}
	const isFloats = className(isChunk(value) ? value.data : value).startsWith("Float");
	if (isLeftPacked && isFloats && isScaled(array)) {
		throw new CodecError("invalid_input", `${AS_CODES}, as zarr.create leaves it; ${REOPEN}`);
	}
	if (direct) return direct;
	const codec = stored?.pipeline.missingCodecs[0]?.name;
	const message = codec
		? `write cannot run the codec "${codec}"; add it to zarr.registry, and call register(zarr.registry)`
		: "this array has a getChunk from elsewhere, or does not match the metadata in its store; " +
			"open it afresh without array extensions, or use zarr.set";
	throw new CodecError("invalid_config", message, { codec });
}

function placeOf(array: ZarrArray) {
	checkZarrArray(array);
	return { store: array.store as Store, folder: folderOf(array) };
}

function isScaled({ attrs }: AnyArray): boolean {
	return "scale_factor" in Object(attrs) || "add_offset" in Object(attrs);
}

/**
 * Writes a scalar, a typed array in C order, or a chunk, of any numeric type. Cells outside the
 * selection keep their stored codes, and each chunk or shard ends up wholly old or wholly new.
 */
export async function write(
	array: AnyArray,
	selection: Selection | null,
	value: WriteValue,
	options: WriteOptions = {},
): Promise<void> {
	const handle = handleOf(array);
	if (handle) return handle.write(selection, value, options);
	const zarritas = array as ZarrArray;
	try {
		await writeInTurn(placeOf(zarritas), options, async () => ({
			selected: select(array.shape, selection),
			array: await writableOf(zarritas, value, options),
			value,
		}));
	} catch (error) {
		// Rounding is the usual advice, and here it would store the values as codes.
		if (!(error instanceof CodecError && error.code === "inexact" && isScaled(array))) throw error;
		const message = error.message.replace(/; round it first.*/, `; ${AS_CODES}; ${REOPEN}`);
		throw new CodecError(error.code, message, error);
	}
}

/** Refuses a copy whose numbers would mean something else in the target. */
function checkSameMeaning(...sides: [array: AnyArray, from: unknown][]): void {
	const isPacked = sides.some(
		([, from]) => from instanceof StoredArray && conventionOf(from.pipeline.layout) === "cf",
	);
	const scalings = sides.map(
		([{ attrs }]) => `${Object(attrs).scale_factor} ${Object(attrs).add_offset}`,
	);
	const raw = sides.filter(([array]) => isScaled(array));
	const isLeftToCaller = raw.length === 1 && raw[0] === sides[0] && !isPacked;
	if (scalings[0] !== scalings[1] && !isLeftToCaller) {
		refuseInput(
			`${AS_CODES.replace("this array", raw[0] === sides[0] ? "the source" : "the target")}; open it through withScaleOffset with { cf: true }, or in a dataset`,
		);
	}
	const [from, to] = sides.map(([array]) => timeUnitsOf(array));
	if (from && to && from !== to) {
		refuseInput(`the source is in "${from}", and the target in "${to}"; give them the same units`);
	}
	const [given = [], wanted = []] = sides.map(
		([array]): string[] | undefined => Object(array).dims ?? Object(array).dimensionNames,
	);
	if (given.some((dim, axis) => dim && dim !== wanted[axis] && wanted.includes(dim))) {
		refuseInput(
			`the source is on (${given.join(", ")}), and the target on (${wanted.join(", ")}); copy does not transpose`,
		);
	}
}

/** The units and calendar of a time, or the units of a duration. */
function timeUnitsOf({ attrs }: AnyArray): string | undefined {
	const { units, calendar = "standard" } = Object(attrs);
	if (/ since /i.test(units))
		return `${units} (${`${calendar}`.replace(/since (1[6-9]|2\d)\d\d/.test(units) ? /^(proleptic_)?gregorian$/ : /^gregorian$/, "standard")})`;
	return /^(days|hours|minutes|(milli|micro|nano)?seconds)$/.test(units) ? units : undefined;
}

/** Copies between arrays of one shape, whatever their chunks and packing, in bounded memory. */
export async function copy(
	source: AnyArray,
	target: AnyArray,
	options: CopyOptions = {},
): Promise<void> {
	reading("the options", "invalid_input", () => checkOptions(options, "maxMemory", "pool"));
	options.signal?.throwIfAborted();
	const own = handleOf(target)?.open().from;
	const { store, folder } = own ?? placeOf(target as ZarrArray);
	// It has one turn among the target's writes, so later ones wait for all of it.
	const turn = trafficOf(store).queue(folder);
	try {
		const reader =
			handleOf(source)?.open() ?? (await readableOf(source as ZarrArray, options.signal));
		const writer = own ?? (await writableOf(target as ZarrArray, undefined, options));
		checkSameMeaning([source, reader.from], [target, writer]);
		await unlessAborted(turn.ready, options.signal);
		await copyArray(reader, writer, options);
	} finally {
		turn.leave();
	}
}
