/**
 * The registry entries. zarrita builds a pipeline one codec at a time, threading a meta object
 * through them. Ours pass their run along in it: the first of a run does the work of all.
 */

import { CodecError, reading } from "../errors.ts";
import { CAST_VALUE, CF, CF_FILTER, LEGACY, LEGACY_FILTER, SCALE_OFFSET } from "../names.ts";
import type { Chunk } from "../types.ts";
import type { CodecMeta } from "./codecs.ts";
import { Run } from "./run.ts";

/** The part of `zarr.registry` that `register` uses. */
interface Registry<Loader> {
	get(name: string): Loader | undefined;
	set(name: string, loader: Loader): unknown;
	delete(name: string): unknown;
}

/** Each name in the registry, and the codec that Rust knows it as. */
const CODECS: [name: string, codec: string][] = [
	[SCALE_OFFSET, SCALE_OFFSET],
	[CAST_VALUE, CAST_VALUE],
	[LEGACY, LEGACY],
	[`numcodecs.${LEGACY_FILTER}`, LEGACY],
	[`numcodecs.${CF_FILTER}`, CF],
];

const PREVIOUS = Symbol();
type LinkedMeta = CodecMeta & { [PREVIOUS]?: { run: Run; position: number } };

const ourLoaders = new WeakSet<object>();

function createStage(
	registry: Registry<unknown>,
	[name, codec]: [string, string],
	configuration: unknown,
	meta: LinkedMeta,
) {
	const previous = meta[PREVIOUS];
	const position = (meta.codecs ?? []).findIndex(
		(entry, index) =>
			index > (previous?.position ?? -1) &&
			entry?.name === name &&
			entry.configuration === configuration,
	);
	const joins = previous !== undefined && position > 0 && position === previous.position + 1;
	const run = joins ? previous.run : new Run(meta);
	try {
		run.append({ ...meta.codecs?.[position], name: codec, configuration }, position, meta.dataType);
	} catch (error) {
		throw suspectRoundedFill(error as CodecError, run.meta.fillValue);
	}
	const { codec: soFar } = run;
	const encodedMeta = soFar.getEncodedMeta(run.meta);

	refuseUnparsedFill(meta.fillValue, name);
	if (encodedMeta.dataType !== soFar.chain.summary.encoded.name) {
		const isForeign = (later: string) => !ourLoaders.has(Object(registry.get(later)));
		const misled = meta.codecs
			?.slice(position + 1)
			.find(
				(later) => /delta$|^scale_offset$|^cast_value$/.test(later.name) && isForeign(later.name),
			);
		if (misled) {
			const message = `${misled.name} cannot compute in ${soFar.chain.summary.encoded.name}`;
			throw new CodecError("invalid_config", `${message}; remove it`, { codec: misled.name });
		}
	}
	return {
		kind: "array_to_array",
		encode: (chunk: Chunk) => (joins ? chunk : run.encode(chunk)),
		decode: (chunk: Chunk) => (joins ? chunk : run.decode(chunk)),
		getEncodedMeta: () => ({ ...encodedMeta, [PREVIOUS]: { run, position } }),
		computeEncodedSize: (bytes: number) => (joins ? bytes : run.codec.computeEncodedSize(bytes)),
		toJSON: () => soFar.chain.toJSON().at(-1),
	};
}

/** Only the fill value is encoded this early, and zarrita rounds a long one while parsing. */
function suspectRoundedFill(error: CodecError, fillValue: unknown): CodecError {
	const isLong = typeof fillValue === "bigint" && !Number.isSafeInteger(Number(fillValue));
	if (!isLong || error.code !== "out_of_range") return error;
	const hint = "If zarrita rounded the fill value, open the store through withScaleOffset";
	return new CodecError(error.code, `${error.message}. ${hint}`, error);
}

/** zarrita fills unwritten chunks with `Number("0x7fc00000")`, and never asks a codec. */
function refuseUnparsedFill(fillValue: unknown, codec: string): void {
	if (typeof fillValue === "string" && /^0x0*[1-9a-f]/i.test(fillValue)) {
		throw new CodecError(
			"invalid_config",
			`zarrita misreads the hexadecimal fill value "${fillValue}"; open the store through ` +
				"withScaleOffset",
			{ codec },
		);
	}
}

/**
 * Puts this package's codecs in zarrita's registry. Compiles nothing.
 *
 * @returns A function that restores the previous entries.
 */
export function register<Loader>(registry: Registry<Loader>): () => void {
	if (![registry?.get, registry?.set, registry?.delete].every((x) => typeof x === "function")) {
		throw new CodecError(
			"invalid_input",
			"register takes zarrita's registry: register(zarr.registry)",
		);
	}
	const replaced = CODECS.map((names): [string, Loader | undefined] => {
		const fromConfig = (configuration: unknown, meta: CodecMeta) =>
			reading("meta", "invalid_config", () => createStage(registry, names, configuration, meta));
		const loader = async () => ({ kind: "array_to_array", fromConfig });
		const before = registry.get(names[0]);
		ourLoaders.add(loader);
		registry.set(names[0], loader as Loader);
		return [names[0], before];
	});
	return () => {
		for (const [name, before] of replaced.splice(0)) {
			if (before === undefined) registry.delete(name);
			else registry.set(name, before);
		}
	};
}
