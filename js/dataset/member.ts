/** One array of a dataset: what a caller sees of it, and the way to its chunks. */

import type { ElementType } from "../base/data-types.ts";
import type { Lru } from "../io/cache.ts";
import type { Handle } from "../io/handle.ts";
import type { Store } from "../io/store.ts";
import type { Assignment, WriteOptions } from "../io/write.ts";
import type { CfOptions } from "../metadata/types.ts";
import type { Pipeline as PipelineType } from "../pipeline/pipeline.ts";
import type { Service } from "../pool/service.ts";
import { fromJson } from "./attributes.ts";
import type { Entry } from "./catalog.ts";
import {
	appliedNames,
	cfLayerOf,
	conventionOf,
	documentsOf,
	HANDLE,
	isNumeric,
	itemsOf,
	layoutOf,
	Pipeline,
	packingIn,
	REGISTERED_CODECS,
	StoredArray,
	within,
	writeInTurn,
} from "./core.ts";
import { translated } from "./data-types.ts";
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
}

const shownType = (dataType: ElementType) =>
	isNumeric(dataType) || dataType === "bool" ? dataType : "string";

export class Member implements Handle {
	readonly variable: Variable;
	/** Why it cannot be read, if it cannot. */
	readonly refusal: unknown;
	readonly #pipeline: PipelineType | undefined;
	/** Counts the writes that have ended, after which its labels must be read again. */
	writes = 0;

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
			const layout = layoutOf(documents.array, cf);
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

	write(selection: unknown, value: unknown, options: WriteOptions): Promise<void> {
		return this.writeAt(async () => ({ selection }), value, options);
	}

	/** @param locate Called once the write has its place in the order of calls. */
	writeAt(
		locate: () => Promise<Pick<Assignment, "selection" | "lists">>,
		value: unknown,
		options: WriteOptions,
	) {
		const place = { store: this.context.store, folder: this.entry.folder };
		const prepare = async () => ({
			array: this.open().from,
			value: storable(this.variable, value),
			...(await locate()),
		});
		return writeInTurn(place, options, prepare).finally(() => this.writes++);
	}
}
