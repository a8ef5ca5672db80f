/** Puts this package's entries in zarrita's registry. */

import { CodecError, reading } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { Loader } from "../compressors/run.ts";
import {
	BYTE_CODECS,
	CAST_VALUE,
	COMPRESSORS,
	LEGACY,
	NUMCODECS,
	PRIVATE_CODEC,
	SCALE_OFFSET,
	shortName,
	TYPED_FILTERS,
} from "../names.ts";
import type { CodecMeta } from "./codecs.ts";
import { createFilterEntry } from "./filter-entries.ts";
import { createPackingEntry } from "./packing-entries.ts";
import { createPrivateCodec, type PrivateSettings } from "./private-codec.ts";
import { othersEntry, type Registry, remember, replacedBy } from "./registration.ts";

export interface RegisterOptions {
	/** False leaves the entries of blosc, zstd, zlib, gzip and lz4 alone. */
	compressors?: boolean | undefined;
}

const bothSpellings = (name: string) => [name, NUMCODECS + name];

/** Names that zarrita has no entry for. One that is there is the application's, and is kept. */
const NOT_IN_ZARRITA = [
	...["astype", "quantize", "fletcher32"].flatMap(bothSpellings),
	...["shuffle", "delta", `${NUMCODECS}crc32c`, shortName(LEGACY)],
];

type Create = (name: string, configuration: unknown, meta: CodecMeta, earlier?: Loader) => unknown;

function entriesFor(registry: Registry, compressors: boolean): [string[], Create][] {
	const isWanted = (name: string) => compressors || !COMPRESSORS.some((each) => each === name);
	return [
		[
			[SCALE_OFFSET, CAST_VALUE, ...bothSpellings(shortName(LEGACY))],
			(name, configuration, meta) =>
				createPackingEntry(
					registry,
					[name, LEGACY.endsWith(name) ? LEGACY : name],
					configuration,
					meta,
				),
		],
		[
			[...TYPED_FILTERS, ...BYTE_CODECS.filter(isWanted)].flatMap(bothSpellings),
			(name, configuration, meta, earlier) =>
				createFilterEntry({ name, configuration }, meta, earlier),
		],
		[
			bothSpellings(PRIVATE_CODEC),
			(_, settings, meta) => createPrivateCodec(settings as PrivateSettings, meta),
		],
	];
}

/**
 * Puts this package's codecs, filters, checksums and decoders in zarrita's registry. Compiles and
 * fetches nothing.
 *
 * @returns A function that restores the previous entries.
 */
export function register<Entry>(
	registry: Registry<Entry>,
	options: RegisterOptions = {},
): () => void {
	if (![registry?.get, registry?.set, registry?.delete].every((x) => typeof x === "function")) {
		throw new CodecError(
			"invalid_input",
			"register takes zarrita's registry: register(zarr.registry)",
		);
	}
	// Anything but an object is ignored, as the index is in `registries.forEach(register)`.
	const { compressors = true, ...others } = isRecord(options) ? options : {};
	if (typeof compressors !== "boolean" || Object.keys(others).length > 0) {
		throw new CodecError("invalid_config", "register's one option is { compressors: false }");
	}
	const before = new Map<string, Entry | undefined>();
	const replaced = new Map<string, Loader | undefined>();
	for (const [names, create] of entriesFor(registry, compressors)) {
		for (const name of names) {
			const earlier = othersEntry(registry, name);
			if (earlier && NOT_IN_ZARRITA.includes(name)) continue;
			const fromConfig = (configuration: unknown, meta: CodecMeta) =>
				reading("meta", "invalid_config", () => create(name, configuration, meta ?? {}, earlier));
			const kind = BYTE_CODECS.includes(shortName(name)) ? "bytes_to_bytes" : "array_to_array";
			const loader = async () => ({ kind, fromConfig });
			replacedBy.set(loader, earlier);
			replaced.set(name, earlier);
			before.set(name, registry.get(name));
			registry.set(name, loader as Entry);
		}
	}
	remember(registry, replaced);
	return () => {
		for (const [name, entry] of before) {
			if (entry === undefined) registry.delete(name);
			else registry.set(name, entry);
		}
		before.clear();
	};
}
