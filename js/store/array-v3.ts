/** Corrects a v3 array's `zarr.json`, in place. */

import type { CodecSpec } from "../core/chain.ts";
import { isRecord } from "../core/snapshot.ts";
import { CodecError } from "../errors.ts";
import { BYTES, CF, CF_FILTER, isOurs, MAX_CODECS, SHARDING } from "../names.ts";
import { rewrittenFilter } from "../zarrita/rewritten-filter.ts";
import { type CfOptions, takeCfAttributes } from "./cf.ts";
import { correctFillValue } from "./fill-value.ts";
import { type JsonObject, quoteScalars } from "./json.ts";
import { markOmittedChunks, unpackOmittedChunks } from "./omitted-chunks.ts";

function isCodec(entry: unknown): entry is CodecSpec {
	return isRecord(entry) && typeof entry.name === "string";
}

function readCodecs(list: unknown): CodecSpec[] {
	const named = (entry: unknown) => (typeof entry === "string" ? { name: entry } : entry);
	const codecs = Array.isArray(list) ? list.map(named) : undefined;
	if (!codecs?.every(isCodec)) {
		const message = "codecs must be a list of names, or of { name, configuration }";
		throw new CodecError("invalid_config", message);
	}
	return codecs.map((codec) => (isOurs(codec.name) ? (quoteScalars(codec) as CodecSpec) : codec));
}

/** Returns the list that zarrita runs on each chunk. It skips whatever is outside a shard. */
function moveIntoShard(array: JsonObject): CodecSpec[] {
	const outer = readCodecs(array.codecs);
	array.codecs = outer;
	const at = outer.findIndex((codec) => codec.name === SHARDING);
	const shard = outer[at]?.configuration;
	if (at < 0) return outer;

	const stray = outer.find(({ name }, index) => index > at || (index < at && !isOurs(name)));
	if (stray || !isRecord(shard)) {
		const message = stray
			? `zarrita would skip the codec "${stray.name}", which is outside ${SHARDING}; ` +
				"rewrite the array with it inside"
			: `${SHARDING} needs a configuration`;
		throw new CodecError("invalid_config", message, { codec: stray?.name ?? SHARDING });
	}
	const moved = outer.splice(0, at);
	const inner = [...moved, ...readCodecs(shard.codecs)];
	shard.codecs = inner;
	if (shard.index_codecs) shard.index_codecs = readCodecs(shard.index_codecs);
	markOmittedChunks(array, shard, moved);
	return inner;
}

/** The registry must guess whether a chain came from a v2 filter. Here it is known not to. */
function markAsV3(codecs: CodecSpec[]): void {
	if (codecs.some(({ name }) => name === BYTES)) {
		for (const [position, next] of codecs.slice(1).entries()) {
			if (rewrittenFilter(codecs, position)) delete (next.configuration as JsonObject).rounding;
		}
	} else if (codecs.some((_, position) => rewrittenFilter(codecs, position))) {
		const end = codecs.findLastIndex(({ name }) => isOurs(name)) + 1;
		codecs.splice(end, 0, { name: BYTES, configuration: { endian: "little" } });
	}
}

export function correctV3Array(array: JsonObject, cf: CfOptions | undefined): void {
	const codecs = moveIntoShard(array);
	if (codecs.length > MAX_CODECS) {
		const message = `it has ${codecs.length} codecs; the limit is ${MAX_CODECS}`;
		throw new CodecError("invalid_config", message);
	}
	markAsV3(codecs);
	const storedType = array.data_type;
	if (typeof storedType !== "string" || !/^(u?int|float)(8|16|32|64)$/.test(storedType)) return;
	correctFillValue(array, storedType);

	if (!cf || !isRecord(array.attributes)) return;
	const isRoundedLater = codecs.some(({ name }) => isOurs(name));
	const facts = { storedType, fillValue: array.fill_value, isRoundedLater };
	const unpacking = takeCfAttributes(array.attributes, facts, cf);
	if (!unpacking) return;
	const { configuration } = unpacking;
	codecs.unshift({ name: `numcodecs.${CF_FILTER}`, configuration });
	array.data_type = unpacking.dataType;
	array.fill_value = unpacking.fillValue;
	unpackOmittedChunks(array, { name: CF, configuration });
}
