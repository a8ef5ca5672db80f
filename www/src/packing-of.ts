/** What an array's metadata says of its packing, and a way past it to the stored codes. */

import { describe, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { type ArrayDocument, openArray } from "./source.ts";

interface Step {
	name: string;
	configuration?: Record<string, unknown>;
}

const isPacking = ({ name }: Step) => /^(scale_offset|cast_value)$|fixedscaleoffset$/.test(name);

/** The list that is run on each chunk. The wrapper has moved our codecs inside any shard. */
function codecsOf(document: ArrayDocument): Step[] {
	const [first] = document.codecs ?? [];
	if (first?.name === "sharding_indexed") return first.configuration.codecs as Step[];
	return (
		document.codecs ?? (document.filters ?? []).map((x) => ({ name: `${x.id}`, configuration: x }))
	);
}

/** As the metadata spells it. */
function storedSpelling(document: ArrayDocument): unknown {
	return codecsOf(document)
		.filter(isPacking)
		.reduce(
			(type, { configuration }) => configuration?.astype ?? configuration?.data_type ?? type,
			document.dtype ?? document.data_type,
		);
}

export function storedType(document: ArrayDocument): string {
	return describe({ shape: [], dtype: storedSpelling(document) }).dataType;
}

function clause({ name, configuration = {} }: Step): string | undefined {
	const { scale = 1, offset = 0, scalar_map } = configuration;
	if (name !== "cast_value") {
		const codec = name === "scale_offset" ? name : "the legacy fixedscaleoffset filter";
		return `${codec} divides by ${scale}${offset === 0 ? "" : ` and adds ${offset}`}`;
	}
	const pairs = (scalar_map as { decode?: unknown[][] } | undefined)?.decode ?? [];
	const shown = pairs.slice(0, 3).map(([code, value]) => `${code} as ${value}`);
	return shown.length > 0
		? `cast_value reads ${shown.join(", ")}${pairs.length > 3 ? ", …" : ""}`
		: undefined;
}

/** One sentence on how stored codes become the array's values. */
export function explain(document: ArrayDocument, array: zarr.Array<zarr.DataType>): string {
	const clauses = codecsOf(document).filter(isPacking).reverse().map(clause);
	const applied = Object.entries(array.attrs._packing ?? {});
	if (applied.length > 0) {
		clauses.push(`CF attributes apply ${applied.map((entry) => entry.join(" ")).join(", ")}`);
	}
	const steps = clauses.filter(Boolean).join(", then ");
	const stored = storedType(document);
	if (steps) return `Stored as ${stored}: ${steps}, giving ${array.dtype}.`;
	return stored === array.dtype
		? `Stored as ${stored}, with no packing.`
		: `Stored as ${stored} and read as ${array.dtype}, with no scaling.`;
}

/** The same chunks as an array of their codes, in float64, with NaN where no chunk is stored. */
export function openCodes(store: zarr.AsyncReadable, path: string, document: ArrayDocument) {
	const raw = structuredClone({ ...document, fill_value: "NaN" });
	const stored = storedSpelling(document);
	const codecs = codecsOf(raw);
	if (raw.codecs) {
		const configuration = { data_type: storedType(document), scalar_map: { encode: [["NaN", 1]] } };
		codecs.splice(
			0,
			Infinity,
			{ name: "cast_value", configuration },
			...codecs.filter((x) => !isPacking(x)),
		);
		raw.data_type = "float64";
		// The wrapper may have put a codec in a shard's index, to give omitted chunks a value.
		const shard = raw.codecs[0]?.configuration as { index_codecs?: Step[] } | undefined;
		if (shard?.index_codecs) shard.index_codecs = shard.index_codecs.filter((x) => !isPacking(x));
	} else {
		const later = raw.filters?.slice(codecs.findLastIndex(isPacking) + 1) ?? [];
		const widen = { id: "fixedscaleoffset", scale: 1, offset: 0, astype: stored };
		Object.assign(raw, { dtype: "<f8", filters: [widen, ...later] });
	}
	const key = zarr
		.root(store)
		.resolve(path)
		.resolve(raw.codecs ? "zarr.json" : ".zarray").path;
	const view: zarr.AsyncReadable = {
		get: async (wanted, options) =>
			wanted === key ? new TextEncoder().encode(JSON.stringify(raw)) : store.get(wanted, options),
		getRange: store.getRange?.bind(store),
	};
	return openArray(withScaleOffset(view), path, document);
}
