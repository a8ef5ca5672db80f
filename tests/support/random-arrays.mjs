// Random arrays, stored by the rules of the Zarr specs without this package, and what they hold.

import { deflateSync, inflateSync } from "node:zlib";
import * as zarr from "zarrita";
import { BYTES, cast, nanCode, scaleOffset, TestStore, toBytes } from "./helpers.mjs";

export const product = (shape) => shape.reduce((a, b) => a * b, 1);

/** Every combination of one index from each list, in C order. */
export const combinations = (lists) =>
	lists.reduce((all, list) => all.flatMap((start) => list.map((index) => [...start, index])), [[]]);

const upTo = (length) => Array.from({ length }, (_, i) => i);
export const cellsOf = (shape) => combinations(shape.map(upTo));

export const MISSING = -9;
/** Each holds int16 codes. The fill value's code is 4. */
const PACKINGS = {
	none: { dataType: "int16", fill: 4, value: (code) => code },
	cf: {
		dataType: "float64",
		fill: 4,
		attributes: { scale_factor: 0.3, add_offset: 100, _FillValue: MISSING },
		value: (code) => (code === MISSING ? Number.NaN : code * 0.3 + 100),
	},
	codecs: {
		dataType: "float32",
		fill: 100.5,
		codecs: [scaleOffset({ offset: 100, scale: 8 }), cast("int16", nanCode(MISSING))],
		value: (code) => (code === MISSING ? Number.NaN : code / 8 + 100),
	},
	legacy: {
		dataType: "float64",
		fill: 100.5,
		filter: { id: "fixedscaleoffset", offset: 100, scale: 8 },
		value: (code) => code / 8 + 100,
	},
};

function v2Documents({ shape, chunks, order, isBig, isZipped, packing, separator }) {
	const { fill, attributes = {}, filter } = PACKINGS[packing];
	const stored = isBig ? ">i2" : "<i2";
	const array = {
		zarr_format: 2,
		shape,
		chunks,
		dtype: filter ? "<f8" : stored,
		order: order[0] > 0 ? "F" : "C",
		// In v2 the fill value is CF's mask.
		fill_value: packing === "cf" ? MISSING : fill,
		filters: filter ? [{ ...filter, dtype: "<f8", astype: stored }] : null,
		compressor: isZipped ? { id: "zlib", level: 1 } : null,
		dimension_separator: separator,
	};
	return { "/.zarray": array, "/.zattrs": attributes };
}

function v3Documents({
	shape,
	chunks,
	shards,
	order,
	isBig,
	isZipped,
	packing,
	separator,
	isIndexFirst,
}) {
	const { dataType, fill, attributes = {}, codecs = [] } = PACKINGS[packing];
	const inner = [
		{ name: "transpose", configuration: { order } },
		...codecs,
		{ name: "bytes", configuration: { endian: isBig ? "big" : "little" } },
		...(isZipped ? [{ name: "numcodecs.zlib", configuration: { level: 1 } }] : []),
	];
	const index_location = isIndexFirst ? "start" : "end";
	const sharding = { chunk_shape: chunks, codecs: inner, index_codecs: [BYTES], index_location };
	const array = {
		zarr_format: 3,
		node_type: "array",
		shape,
		data_type: packing === "codecs" ? dataType : "int16",
		chunk_grid: { name: "regular", configuration: { chunk_shape: shards ?? chunks } },
		chunk_key_encoding: { name: "default", configuration: { separator } },
		fill_value: fill,
		codecs: shards ? [{ name: "sharding_indexed", configuration: sharding }] : inner,
		attributes,
	};
	return { "/zarr.json": array };
}

/** An array's description, its store, and a way to take the stored codes apart again. */
export class RandomArray {
	constructor(random) {
		const below = (limit) => Math.floor(random() * limit);
		const pick = (...choices) => choices[below(choices.length)];
		const rank = pick(0, 1, 1, 2, 2, 2, 3, 3, 4);
		const longest = [1, 90, 40, 9, 5][rank];
		const isV2 = random() < 0.4;
		const shape = upTo(rank).map(() => (random() < 0.03 ? 0 : 1 + below(longest)));
		const chunks = shape.map(() => 1 + below(longest * 0.8));
		const shuffled = upTo(rank)
			.map((axis) => [random(), axis])
			.sort(([a], [b]) => a - b);
		Object.assign(this, {
			random,
			below,
			isV2,
			shape,
			chunks,
			shards:
				!isV2 && rank > 0 && random() < 0.5
					? chunks.map((size) => size * (1 + below(3)))
					: undefined,
			order: pick(upTo(rank), isV2 ? upTo(rank).reverse() : shuffled.map(([, axis]) => axis)),
			isBig: random() < 0.3,
			isZipped: random() < 0.3,
			isIndexFirst: random() < 0.5,
			separator: pick(".", "/"),
			packing: pick("none", "cf", isV2 ? "legacy" : "codecs"),
		});
		Object.assign(this, {
			dataType: PACKINGS[this.packing].dataType,
			unpack: PACKINGS[this.packing].value,
		});
		this.fillCode = isV2 && this.packing === "cf" ? MISSING : 4;
		const documents = Object.entries((isV2 ? v2Documents : v3Documents)(this));
		this.store = new TestStore(documents.map(([key, document]) => [key, toBytes(document)]));
		for (const coords of this.#objects())
			if (random() < 0.8) this.store.set(this.#key(coords), this.#object());
	}

	#objects() {
		return cellsOf(
			this.shape.map((size, axis) => Math.ceil(size / (this.shards ?? this.chunks)[axis])),
		);
	}

	#key(coords) {
		return `/${(this.isV2 ? coords : ["c", ...coords]).join(this.separator) || "0"}`;
	}

	#innerGrid() {
		return this.shards.map((size, axis) => size / this.chunks[axis]);
	}

	randomCode() {
		return this.random() < 0.1 ? MISSING : this.below(4000) - 2000;
	}

	#chunk() {
		const view = new DataView(new ArrayBuffer(2 * product(this.chunks)));
		for (let at = 0; at < view.byteLength; at += 2)
			view.setInt16(at, this.randomCode(), !this.isBig);
		return this.isZipped ? new Uint8Array(deflateSync(view)) : new Uint8Array(view.buffer);
	}

	/** A shard has its chunks in any order, with gaps between them. */
	#object() {
		if (!this.shards) return this.#chunk();
		const count = product(this.#innerGrid());
		const index = new BigUint64Array(2 * count).fill(2n ** 64n - 1n);
		const parts = [];
		let end = this.isIndexFirst ? index.byteLength : 0;
		for (const entry of upTo(count)
			.filter(() => this.random() < 0.8)
			.sort(() => this.random() - 0.5)) {
			const [gap, chunk] = [Buffer.alloc(this.below(3)), this.#chunk()];
			index.set([BigInt(end + gap.length), BigInt(chunk.length)], 2 * entry);
			parts.push(gap, chunk);
			end += gap.length + chunk.length;
		}
		parts[this.isIndexFirst ? "unshift" : "push"](new Uint8Array(index.buffer));
		return new Uint8Array(Buffer.concat(parts));
	}

	#chunkAt(cell) {
		const outer = this.shards ?? this.chunks;
		const bytes = Map.prototype.get.call(
			this.store,
			this.#key(cell.map((at, axis) => Math.floor(at / outer[axis]))),
		);
		if (!bytes || !this.shards) return bytes;
		const grid = this.#innerGrid();
		const entry = cell.reduce(
			(sum, at, axis) => sum * grid[axis] + Math.floor((at % outer[axis]) / this.chunks[axis]),
			0,
		);
		const start = (this.isIndexFirst ? 0 : bytes.length - 16 * product(grid)) + 16 * entry;
		const [offset, length] = Array.from(
			new BigInt64Array(bytes.slice(start, start + 16).buffer),
			Number,
		);
		return offset < 0 ? undefined : bytes.subarray(offset, offset + length);
	}

	/** The code that the store holds for a cell now. */
	codeAt(cell) {
		const stored = this.#chunkAt(cell);
		if (!stored) return this.fillCode;
		const at = this.order.reduce(
			(sum, axis) => sum * this.chunks[axis] + (cell[axis] % this.chunks[axis]),
			0,
		);
		const bytes = Buffer.from(this.isZipped ? inflateSync(stored) : stored);
		return this.isBig ? bytes.readInt16BE(2 * at) : bytes.readInt16LE(2 * at);
	}

	/** A random selection, the shape of its result, and its cells in C order. */
	select() {
		const axes = this.shape.map((length) => {
			const [kind, start, stop, step] = [
				this.below(5),
				this.below(length),
				this.below(length + 3),
				1 + this.below(4) ** 2,
			];
			if (kind === 0 && length > 0)
				return { given: this.random() < 0.5 ? start : start - length, indices: [start] };
			if (kind <= 1) return { given: null, indices: upTo(length), isKept: true };
			const [from, to] =
				kind === 2 ? [start, stop] : [Math.min(start, stop), Math.max(start, stop) + 1];
			const indices = upTo(length).filter((i) => i >= from && i < to && (i - from) % step === 0);
			return {
				given: zarr.slice(kind === 3 && from < length ? from - length : from, to, step),
				indices,
				isKept: true,
			};
		});
		return {
			selection: axes.map(({ given }) => given),
			shape: axes.filter(({ isKept }) => isKept).map(({ indices }) => indices.length),
			cells: combinations(axes.map(({ indices }) => indices)),
		};
	}

	/** As `select`, with lists on some axes. Paired, they are the points of `readPoints`. */
	selectWithLists(isPaired) {
		const pairedLength = this.below(7);
		const lists = this.shape.map((length, axis) => {
			if (length === 0 || (this.random() < 0.4 && !(isPaired && axis === 0))) return undefined;
			return upTo(isPaired ? pairedLength : this.below(7)).map(() => this.below(length));
		});
		const selection = lists.map((list, axis) => {
			if (!list) return null;
			const signed = list.map((at) => (this.random() < 0.2 ? at - this.shape[axis] : at));
			return this.random() < 0.5 ? signed : Int32Array.from(signed);
		});
		const indices = lists.map((list, axis) => list ?? upTo(this.shape[axis]));
		if (!isPaired) {
			return {
				selection,
				shape: indices.map(({ length }) => length),
				cells: combinations(indices),
			};
		}
		const cells = upTo(pairedLength).flatMap((point) =>
			combinations(indices.map((all, axis) => (lists[axis] ? [all[point]] : all))),
		);
		return {
			selection,
			shape: [pairedLength, ...this.shape.filter((_, axis) => !lists[axis])],
			cells,
		};
	}

	toString() {
		const description = { ...this, store: undefined };
		return JSON.stringify(description);
	}
}
