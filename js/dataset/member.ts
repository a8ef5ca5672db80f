/** One array of a dataset: what a caller sees of it, and the way to its chunks. */

import type { ElementType } from "../base/data-types.ts";
import type { Scalar } from "../base/types.ts";
import type { Lru } from "../io/cache.ts";
import type { Handle } from "../io/handle.ts";
import type { Store } from "../io/store.ts";
import type { Assignment, WriteOptions } from "../io/write.ts";
import type { CfOptions } from "../metadata/types.ts";
import type { Pipeline as PipelineType } from "../pipeline/pipeline.ts";
import type { Selected } from "../pipeline/selection.ts";
import type { Service } from "../pool/service.ts";
import { fromJson } from "./attributes.ts";
import type { Entry } from "./catalog.ts";
import {
	appliedNames,
	CodecError,
	cfLayerOf,
	conventionOf,
	documentsOf,
	HANDLE,
	isChunk,
	isNumeric,
	itemsOf,
	layoutOf,
	Pipeline,
	packingIn,
	REGISTERED_CODECS,
	StoredArray,
	select,
	within,
	writeInTurn,
} from "./core.ts";
import { translated } from "./data-types.ts";
import { NOT_A_TIME, timeScaleOf } from "./times.ts";
import type { Variable } from "./types.ts";
import { storable } from "./values.ts";

/** What the arrays of a dataset share. */
export interface Context {
	store: Store;
	cf: CfOptions | undefined;
	cache: Lru | undefined;
	pool: Service | undefined;
	/** Whether the documents have been through `JSON.parse` and back. */
	mayBeRounded: boolean;
	/** Whether they have only just been read, so that no append can have come since. */
	isCurrent?: boolean;
}

const shownType = (dataType: ElementType) =>
	isNumeric(dataType) || dataType === "bool" ? dataType : "string";

export class Member implements Handle {
	readonly variable: Variable;
	/** Why it cannot be read, if it cannot. */
	readonly refusal: unknown;
	readonly #pipeline: PipelineType | undefined;

	constructor(
		readonly context: Context,
		readonly entry: Entry,
	) {
		const { array, attributes } = translated(entry);
		const hidden = ["_ARRAY_DIMENSIONS"];
		const declared = array.dtype ?? Object(array.data_type).name ?? array.data_type;
		let facts: object = { dataType: `${declared}`, chunkShape: [...entry.shape] };
		try {
			const documents = documentsOf(array, attributes, context.mayBeRounded);
			// A time of NumPy's has its own way to be missing.
			const cf = cfLayerOf(
				documents,
				/^[<>][Mm]8/.test(`${entry.array.dtype}`) ? undefined : context.cf,
			);
			const layout = { ...layoutOf(documents.array, cf), mayHaveGrown: !context.isCurrent };
			this.#pipeline = new Pipeline(layout, REGISTERED_CODECS);
			if (context.cf) hidden.push(...appliedNames(attributes, context.cf));
			const shardShape = layout.shard && { shardShape: [...layout.shard.shape] };
			facts = {
				dataType: shownType(layout.dataType),
				chunkShape: [...layout.chunkShape],
				...shardShape,
			};
		} catch (error) {
			this.refusal = within(`the array "${entry.folder}"`, error);
		}
		const attrs = fromJson(
			Object.fromEntries(Object.entries(attributes).filter(([name]) => !hidden.includes(name))),
		);
		this.variable = { dims: [...entry.dims], shape: [...entry.shape], ...facts, attrs } as Variable;
		Object.defineProperty(this.variable, HANDLE, { value: this });
		// It takes a compiled chain, which most arrays of a large group never need.
		if (this.#pipeline && conventionOf(this.#pipeline.layout)) {
			Object.defineProperty(this.variable, "packing", {
				get: () => this.#packing(),
				enumerable: true,
			});
		}
	}

	/** Packing that is not valid is refused when the array is read. */
	#packing() {
		try {
			return packingIn(this.#pipeline as PipelineType);
		} catch {
			return undefined;
		}
	}

	open(): ReturnType<Handle["open"]> {
		const pipeline = this.#pipeline;
		if (!pipeline) throw this.refusal;
		const { store, cache, pool } = this.context;
		const { shape, chunkShape, dataType } = pipeline.layout;
		const from = new StoredArray(store, this.entry.folder, pipeline);
		return {
			shape,
			chunkShape,
			dataType,
			from,
			cache,
			pool,
			contain: (elements) => itemsOf(elements, dataType),
		};
	}

	/** The codes that mark a missing time in int64, where unpacking would round the others. */
	get timeMasks(): Scalar[] | undefined {
		const { packing, attrs } = this.variable;
		const isMasked = packing?.storedType === "int64" && packing.scale === 1 && packing.offset === 0;
		return isMasked && typeof timeScaleOf(attrs) === "object" ? packing.missing : undefined;
	}

	/** The array to write to, and a caller's value as that takes it. */
	assign(value: unknown): Pick<Assignment, "array" | "value"> {
		const masks = this.timeMasks;
		const raw = masks && new Member({ ...this.context, cf: undefined }, this.entry);
		const exact = raw && storable(raw.variable, value);
		const floats = isChunk(exact) ? exact.data : exact;
		if (floats instanceof Float64Array && floats.some((time) => Math.abs(time) > 2 ** 53)) {
			const advice = "give labels, as coordinate() has them, or bigints";
			throw new CodecError("inexact", `float64 may have rounded these times; ${advice}`);
		}
		if (!raw || !(exact instanceof BigInt64Array || typeof exact === "bigint")) {
			return { array: this.open().from, value: storable(this.variable, value) };
		}
		function coded(time: bigint): bigint {
			if (time === NOT_A_TIME) return BigInt(masks?.[0] ?? time);
			if (!masks?.includes(time)) return time;
			throw new CodecError(
				"out_of_range",
				`the time ${time} is the array's mark for a missing one`,
			);
		}
		return {
			array: raw.open().from,
			value: typeof exact === "bigint" ? coded(exact) : exact.map(coded),
		};
	}

	write(selection: unknown, value: unknown, options: WriteOptions): Promise<void> {
		return this.writeAt(async () => select(this.entry.shape, selection), value, options);
	}

	/** @param locate Called once the write has its place in the order of calls. */
	writeAt(locate: () => Promise<Selected>, value: unknown, options: WriteOptions) {
		const place = { store: this.context.store, folder: this.entry.folder };
		return writeInTurn(place, options, async () => ({
			...this.assign(value),
			selected: await locate(),
		}));
	}
}
