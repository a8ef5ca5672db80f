/** Puts this package's entries in zarrita's registry. */

import { CodecError, reading } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { Codec, Loader } from "../codecs/codec.ts";
import {
	BYTES,
	CAST_VALUE,
	isPackingCodec,
	NUMCODECS,
	SCALE_OFFSET,
	TRANSPOSE,
} from "../codecs/names.ts";
import { addRegistration, type Registry, replacedBy, theirEntry } from "../codecs/registries.ts";
import { CODECS } from "../codecs/table.ts";
import type { CodecMeta } from "./codecs.ts";
import { createFilterEntry } from "./filter-entries.ts";
import { createPackingEntry } from "./packing-entries.ts";
import { createPrivateCodec, PRIVATE_CODEC, type PrivateSettings } from "./private-codec.ts";

export interface RegisterOptions {
	/** False leaves the entries of blosc, zstd, zlib, gzip and lz4 alone. */
	compressors?: boolean | undefined;
}

const bothSpellings = (name: string) => [name, NUMCODECS + name];

/** Rows whose entries in zarrita are sound. */
const LEFT_TO_ZARRITA = [BYTES, TRANSPOSE, "vlen-utf8"];

/** The entries of zarrita's that ours replace. Under any other name, an entry is the application's, and is kept. */
const IN_ZARRITA =
	/^(scale_offset|cast_value|crc32c|numcodecs\.(shuffle|delta|fixedscaleoffset)|(numcodecs\.)?(bitround|blosc|zstd|lz4|zlib|gzip|zarr-scale-offset .*))$/;

interface OwnEntry {
	names: string[];
	kind: Codec["kind"];
	create(name: string, configuration: unknown, meta: CodecMeta, earlier?: Loader): unknown;
}

function entryFor(registry: Registry, row: Codec): OwnEntry {
	const isStandard = row.name === SCALE_OFFSET || row.name === CAST_VALUE;
	const nameInRust = isStandard ? row.name : NUMCODECS + row.name;
	return {
		names: isStandard ? [row.name] : bothSpellings(row.name),
		kind: row.kind,
		create: (name, configuration, meta, earlier) =>
			isPackingCodec(nameInRust)
				? createPackingEntry(registry, [name, nameInRust], configuration, meta)
				: createFilterEntry(row, { name, configuration }, meta, earlier),
	};
}

const privateEntry: OwnEntry = {
	names: bothSpellings(PRIVATE_CODEC),
	kind: "array_to_bytes",
	create: (_, settings, meta) => createPrivateCodec(settings as PrivateSettings, meta),
};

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
	const rows = CODECS.filter(
		({ name, isCompressor }) => !LEFT_TO_ZARRITA.includes(name) && (compressors || !isCompressor),
	);
	for (const { names, kind, create } of [
		...rows.map((row) => entryFor(registry, row)),
		privateEntry,
	]) {
		for (const name of names) {
			const earlier = theirEntry(registry, name);
			if (earlier && !IN_ZARRITA.test(name)) continue;
			const fromConfig = (configuration: unknown, meta: CodecMeta) =>
				reading("meta", "invalid_config", () => create(name, configuration, meta ?? {}, earlier));
			const loader = async () => ({ kind, fromConfig });
			replacedBy.set(loader, earlier);
			replaced.set(name, earlier);
			before.set(name, registry.get(name));
			registry.set(name, loader as Entry);
		}
	}
	const retire = addRegistration({ registry, replaced });
	return () => {
		if (before.size > 0) retire();
		for (const [name, entry] of before) {
			if (entry === undefined) registry.delete(name);
			else registry.set(name, entry);
		}
		before.clear();
	};
}
