// Stores in memory, laid out and compressed as zarr-python would. zarrita's blosc encoder takes
// every element for four bytes, so blosc's frames are put together here.

import LZ4 from "numcodecs/lz4";
import Zstd from "numcodecs/zstd";
import { codesOf, LAND } from "./field.mjs";

export const [SCALE, OFFSET] = [0.01, 273.15];

/**
 * @typedef {object} Archive
 * @property {number[]} shape
 * @property {number[]} chunks
 * @property {number[]} [shards]
 * @property {"cf" | "codecs"} packing
 * @property {keyof typeof COMPRESSORS} compressor
 */

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

export class MemoryStore extends Map {
	/** @type {(key: string, range: import("zarrita").RangeQuery) => Promise<Bytes | undefined>} */
	async getRange(key, range) {
		const bytes = this.get(key);
		if ("suffixLength" in range) return bytes?.subarray(-range.suffixLength);
		return bytes?.subarray(range.offset, range.offset + range.length);
	}
}

/** @param {(Uint8Array | Uint32Array | BigUint64Array)[]} parts */
const joined = async (parts) =>
	new Uint8Array(await new Blob(/** @type {BlobPart[]} */ (parts)).arrayBuffer());

/** @param {Uint8Array} bytes */
function shuffled(bytes) {
	const result = new Uint8Array(bytes.length);
	for (let i = 0; i < bytes.length; i++) result[(i & 1) * (bytes.length / 2) + (i >> 1)] = bytes[i];
	return result;
}

/** @type {(bytes: Uint8Array, level?: number) => Promise<Uint8Array>} */
const zstd = async (bytes, level = 3) => Zstd.fromConfig({ id: "zstd", level }).encode(bytes);
/** @param {Uint8Array} bytes */
const lz4Block = async (bytes) => (await LZ4.fromConfig({ id: "lz4" }).encode(bytes)).subarray(4);

/**
 * At its default level of 5, c-blosc gives int16 blocks of 256 KiB, and splits those of lz4.
 * @type {(cname: "lz4" | "zstd") => (bytes: Uint8Array) => Promise<Bytes>}
 */
const blosc = (cname) => async (bytes) => {
	const blockLength = Math.min(bytes.length, 256 * 1024);
	const starts = new Uint32Array(Math.ceil(bytes.length / blockLength));
	const parts = [];
	let end = 16 + starts.byteLength;
	for (const index of starts.keys()) {
		const block = shuffled(bytes.subarray(index * blockLength, (index + 1) * blockLength));
		const half = blockLength / 2;
		const isSplit = cname === "lz4" && block.length === blockLength;
		starts[index] = end;
		for (const plain of isSplit ? [block.subarray(0, half), block.subarray(half)] : [block]) {
			const packed = await (cname === "lz4" ? lz4Block(plain) : zstd(plain, 9));
			const stream = packed.length < plain.length ? packed : plain;
			parts.push(Uint32Array.of(stream.length), stream);
			end += 4 + stream.length;
		}
	}
	const flags = cname === "lz4" ? 0x21 : 0x91;
	const sizes = Uint32Array.of(bytes.length, blockLength, end);
	return joined([Uint8Array.of(2, 1, flags, 2), sizes, starts, ...parts]);
};

/** @param {Uint8Array} bytes */
async function shuffleAndZlib(bytes) {
	const stream = new Blob([shuffled(bytes)]).stream().pipeThrough(new CompressionStream("deflate"));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {"lz4" | "zstd"} cname */
const bloscCodec = (cname) => ({
	codecs: [
		{ name: "blosc", configuration: { cname, clevel: 5, shuffle: 1, typesize: 2, blocksize: 0 } },
	],
	compress: blosc(cname),
});

export const COMPRESSORS = {
	none: { codecs: [], compress: (/** @type {Uint8Array} */ bytes) => bytes },
	"blosc-lz4": bloscCodec("lz4"),
	"blosc-zstd": bloscCodec("zstd"),
	zstd: {
		codecs: [{ name: "zstd", configuration: { level: 3, checksum: false } }],
		compress: zstd,
	},
	"shuffle + zlib": {
		codecs: [
			{ name: "numcodecs.shuffle", configuration: { elementsize: 2 } },
			{ name: "numcodecs.zlib", configuration: { level: 6 } },
		],
		compress: shuffleAndZlib,
	},
};

const BYTES = { name: "bytes", configuration: { endian: "little" } };
const scalar_map = { encode: [["NaN", LAND]], decode: [[LAND, "NaN"]] };
const PACKINGS = {
	cf: {
		data_type: "int16",
		fill_value: LAND,
		attributes: { scale_factor: SCALE, add_offset: OFFSET, _FillValue: LAND },
		codecs: [],
	},
	codecs: {
		data_type: "float32",
		fill_value: "NaN",
		attributes: {},
		codecs: [
			{ name: "scale_offset", configuration: { offset: OFFSET, scale: 1 / SCALE } },
			{ name: "cast_value", configuration: { data_type: "int16", scalar_map } },
		],
	},
};

/**
 * @param {Archive} archive
 * @param {import("zarrita").CodecMetadata[]} last The codecs after the packing and `bytes`.
 */
export function documentOf(
	{ shape, chunks, shards, packing, compressor },
	last = COMPRESSORS[compressor].codecs,
) {
	const serializer = last[0]?.name === "numcodecs.pcodec" ? [] : [BYTES];
	const inner = [...PACKINGS[packing].codecs, ...serializer, ...last];
	const sharding = { chunk_shape: chunks, codecs: inner, index_codecs: [BYTES] };
	const document = {
		zarr_format: 3,
		node_type: "array",
		shape,
		chunk_grid: { name: "regular", configuration: { chunk_shape: shards ?? chunks } },
		chunk_key_encoding: { name: "default" },
		...PACKINGS[packing],
		codecs: shards ? [{ name: "sharding_indexed", configuration: sharding }] : inner,
	};
	return new TextEncoder().encode(JSON.stringify(document));
}

/**
 * The coordinates of each cell of a grid, in C order.
 * @type {(shape: number[], cell: number[]) => number[][]}
 */
const cells = (shape, cell) =>
	shape.reduce(
		(all, size, axis) =>
			all.flatMap((coords) => Array.from({ length: size / cell[axis] }, (_, i) => [...coords, i])),
		/** @type {number[][]} */ ([[]]),
	);

/**
 * The chunks must divide the shape.
 * @param {Archive} description
 */
export async function archive(description, codes = codesOf(description.shape)) {
	const { shape, chunks, shards, compressor } = description;
	const width = chunks[chunks.length - 1];
	const rows = cells(
		chunks,
		chunks.map((size, axis) => (axis === shape.length - 1 ? size : 1)),
	);
	/** @param {number[]} coords */
	const storedChunk = (coords) => {
		const chunk = new Int16Array(rows.length * width);
		for (const [index, row] of rows.entries()) {
			const start = shape.reduce(
				(at, size, axis) => at * size + coords[axis] * chunks[axis] + row[axis],
				0,
			);
			chunk.set(codes.subarray(start, start + width), index * width);
		}
		return COMPRESSORS[compressor].compress(new Uint8Array(chunk.buffer));
	};
	/** @type {(outer: number[], shard: number[]) => Promise<Bytes>} */
	const storedShard = async (outer, shard) => {
		const [parts, index] = /** @type {[Uint8Array[], bigint[]]} */ ([[], []]);
		let end = 0;
		for (const inner of cells(shard, chunks)) {
			const bytes = await storedChunk(
				inner.map((at, axis) => at + (outer[axis] * shard[axis]) / chunks[axis]),
			);
			parts.push(bytes);
			index.push(BigInt(end), BigInt(bytes.length));
			end += bytes.length;
		}
		return joined([...parts, BigUint64Array.from(index)]);
	};
	const store = new MemoryStore([["/zarr.json", documentOf(description)]]);
	for (const coords of cells(shape, shards ?? chunks)) {
		store.set(
			`/c/${coords.join("/")}`,
			await (shards ? storedShard(coords, shards) : storedChunk(coords)),
		);
	}
	return store;
}
