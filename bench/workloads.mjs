// The packings of one chunk that are measured. `loop` is a reference for the values.

/**
 * @typedef {(smooth: number, random: () => number) => number} Generate
 * @typedef {Float32Array | Float64Array | Int16Array} Elements
 *
 * @typedef {object} Workload It is packed by one of `codecs`, `attributes` and `filter`.
 * @property {string} dataType
 * @property {import("zarrita").CodecMetadata[]} [codecs]
 * @property {Record<string, number>} [attributes]
 * @property {Record<string, unknown>} [filter]
 * @property {Generate} value
 * @property {"exact" | "inexact"} [peer] How zarrita's own codecs read it, if they do.
 * @property {(from: Elements, to: Elements) => void} [loop]
 * @property {number} [encodeLimit] The target for encoding ÷ copy, if it is not 3.
 */

/** @param {string} dataType */
const roundingOf = (dataType) => (dataType === "float32" ? Math.fround : Number);

/** @param {Record<string, number>} configuration */
const scaleOffset = (configuration) => ({ name: "scale_offset", configuration });
/** @type {(data_type: string, nanCode?: number) => import("zarrita").CodecMetadata} */
const cast = (data_type, nanCode) => ({
	name: "cast_value",
	configuration: {
		data_type,
		...(nanCode !== undefined && {
			scalar_map: { encode: [["NaN", nanCode]], decode: [[nanCode, "NaN"]] },
		}),
	},
});

/**
 * A temperature field between 271 and 305 K, with a tenth of it missing.
 * @type {Generate}
 */
const field = (smooth, random) => (random() < 0.1 ? Number.NaN : 272 + 32 * smooth + random());
/** @type {(low: number, span: number) => Generate} */
const counts = (low, span) => (smooth, random) => low + Math.floor(span * smooth + 4 * random());

/** @type {(stored: string, dataType: string, offset: number, scale: number, nanCode: number) => Workload} */
function packed(stored, dataType, offset, scale, nanCode) {
	const round = roundingOf(dataType);
	const [o, s] = [round(offset), round(scale)];
	return {
		dataType,
		codecs: [scaleOffset({ offset, scale }), cast(stored, nanCode)],
		value: field,
		// zarrita computes in float64, which is exact only for float64.
		peer: dataType === "float64" ? "exact" : "inexact",
		loop(from, to) {
			for (let i = 0; i < from.length; i++) {
				to[i] = from[i] === nanCode ? Number.NaN : round(from[i] / s) + o;
			}
		},
	};
}

/** @type {(dataType: string, offset: number, scale: number, value: Generate) => Workload} */
function alone(dataType, offset, scale, value) {
	const round = roundingOf(dataType);
	const o = round(offset);
	return {
		dataType,
		codecs: [scaleOffset({ offset, scale })],
		value,
		peer: dataType === "float32" ? "inexact" : "exact",
		loop(from, to) {
			for (let i = 0; i < from.length; i++) to[i] = round(from[i] / scale) + o;
		},
	};
}

/** @type {(dataType: string) => Workload} */
function cf(dataType) {
	const attributes = { scale_factor: 0.01, add_offset: 273.15, _FillValue: -32768 };
	return {
		dataType,
		attributes,
		value: field,
		loop(from, to) {
			for (let i = 0; i < from.length; i++) {
				to[i] = from[i] === -32768 ? Number.NaN : from[i] * 0.01 + 273.15;
			}
		},
	};
}

/** @type {(dataType: string) => Workload} */
function legacy(dataType) {
	return {
		dataType,
		filter: { scale: 100, offset: 273.15, astype: "<i2" },
		value: (smooth, random) => 272 + 32 * smooth + random(),
		peer: "exact",
		loop(from, to) {
			for (let i = 0; i < from.length; i++) to[i] = from[i] / 100 + 273.15;
		},
	};
}

export const HEADLINE = "int16 → float32";

/** @type {Record<string, Workload>} */
export const WORKLOADS = {
	[HEADLINE]: packed("int16", "float32", 273.15, 100, -32768),
	"uint8 → float32": packed("uint8", "float32", 271, 7, 255),
	"uint16 → float32": packed("uint16", "float32", 271, 1000, 0),
	"int16 → float64": packed("int16", "float64", 273.15, 100, -32768),
	"int32 → float64": packed("int32", "float64", 273.15, 1e6, -(2 ** 31)),
	"float16 → float32": {
		dataType: "float32",
		codecs: [cast("float16")],
		value: field,
		encodeLimit: 6,
		peer: "Float16Array" in globalThis ? "exact" : undefined,
	},
	"bfloat16 → float32": {
		dataType: "float32",
		codecs: [cast("bfloat16")],
		value: field,
		encodeLimit: 6,
		loop(from, to) {
			const bits = new Uint32Array(to.buffer);
			for (let i = 0; i < from.length; i++) bits[i] = from[i] << 16;
		},
	},
	"scale_offset alone, float32": alone("float32", 273.15, 100, field),
	"scale_offset alone, float64": alone("float64", 273.15, 100, field),
	"scale_offset alone, int16": alone("int16", 1000, 6, counts(900, 4000)),
	"uint8 → uint16 with an offset": {
		dataType: "uint16",
		codecs: [scaleOffset({ offset: 1000 }), cast("uint8")],
		value: counts(1000, 250),
		peer: "exact",
		loop(from, to) {
			for (let i = 0; i < from.length; i++) to[i] = from[i] + 1000;
		},
	},
	"CF int16 → float32": cf("float32"),
	"CF int16 → float64": cf("float64"),
	"legacy int16 → float32": legacy("float32"),
	"legacy int16 → float64": legacy("float64"),
};

/** The types that zarrita knows. */
export const TYPES = [
	...["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"],
	...["float16", "float32", "float64"],
];

/**
 * A bare cast, or `scale_offset` alone where the two types are one: zarrita's fastest cases.
 * @type {(stored: string, dataType: string) => Workload}
 */
export function pair(stored, dataType) {
	const codec = stored === dataType ? scaleOffset({ offset: 2, scale: 2 }) : cast(stored);
	return { dataType, codecs: [codec], value: counts(2, 55), peer: "exact" };
}
