/** A store that shows zarrita corrected metadata, and never changes what is stored. */

import { isRecord } from "../core/snapshot.ts";
import { CodecError, reading } from "../errors.ts";
import type { CfOptions } from "./cf.ts";
import { Documents, METADATA_KEY, splitKey } from "./documents.ts";
import { refuseOmittedChunk, type ShardedArray, supplyOmittedChunks } from "./omitted-chunks.ts";
import { type Fetched, Siblings } from "./siblings.ts";
import { refuseCorrected } from "./write-guard.ts";

export type { CfOptions };

export interface StoreOptions {
	/** Unpacks arrays by their CF attributes, as xarray does. */
	cf?: boolean | CfOptions | undefined;
}

type Key = `/${string}`;
type Bytes = Uint8Array | undefined;

interface ReadableStore {
	get(key: Key, options?: never): Bytes | Promise<Bytes>;
}

interface AnyStore {
	get(key: string, options?: unknown): Bytes | Promise<Bytes>;
	getRange?(key: string, range: unknown, options?: unknown): Bytes | Promise<Bytes>;
	set?(key: string, bytes: Uint8Array, options?: unknown): unknown;
	contents?: unknown;
	arrayExtensions?: unknown[];
}

/** The inner store, with `get`, `getRange` and `set` made asynchronous. */
export type ScaleOffsetStore<Store> = {
	[Member in keyof Store]: Member extends "get" | "getRange" | "set"
		? Asynchronous<Store[Member], Member extends "set" ? undefined : Bytes>
		: Store[Member];
};

type Asynchronous<Method, Result> = Method extends (...args: infer Args) => unknown
	? (...args: Args) => Promise<Result>
	: Method;

function readOptions(options: unknown): CfOptions | undefined {
	const { cf = false, ...others } = isRecord(options) ? options : { cf: null };
	const { dataType, validRange = false, ...extra } = isRecord(cf) ? cf : ({} as CfOptions);
	if (
		Object.keys({ ...others, ...extra }).length > 0 ||
		!(typeof cf === "boolean" || isRecord(cf)) ||
		!(dataType === undefined || dataType === "float32" || dataType === "float64") ||
		typeof validRange !== "boolean"
	) {
		throw new CodecError(
			"invalid_config",
			'the options must be { cf: true } or { cf: { dataType: "float32" | "float64", ' +
				"validRange: boolean } }",
		);
	}
	return cf ? { dataType, validRange } : undefined;
}

/** The stored bytes behind each corrected document, should it be written back unchanged. */
const originals = new WeakMap<Uint8Array, Uint8Array>();

/**
 * Wraps a store so that zarrita reads what Python would. Call `register` as well. With
 * `withConsolidatedMetadata`, this wrapper goes innermost.
 */
export function withScaleOffset<Store extends ReadableStore>(
	store: Store,
	options: StoreOptions = {},
): ScaleOffsetStore<Store> {
	const inner = store as AnyStore;
	if (typeof inner?.get !== "function") {
		const message = "withScaleOffset takes a store with a get method; await it if it is a promise";
		throw new CodecError("invalid_input", message);
	}
	const cf = reading("the options", "invalid_config", () => readOptions(options));
	// Only consolidated stores list their contents, and they have parsed the JSON already.
	const documents = new Documents(cf, typeof inner.contents === "function");
	const siblings = new Siblings();

	async function getDocument(key: string, requestOptions: unknown): Promise<Bytes> {
		const handedOver = siblings.take(key);
		const fetched: Fetched = new Map(handedOver);
		const read = async (wanted: string) => {
			if (!fetched.has(wanted)) fetched.set(wanted, await inner.get(wanted, requestOptions));
			return fetched.get(wanted);
		};
		const stored = await read(key);
		const corrected = stored && (await documents.correct(key, stored, read));
		if (cf && !handedOver) siblings.leave(key, fetched);
		if (stored && corrected) originals.set(corrected, originals.get(stored) ?? stored);
		return corrected;
	}

	/** zarrita passes each array that it opens through the store's `arrayExtensions`. */
	function extendArray(array: ShardedArray): ShardedArray {
		const value = documents.omittedValues.get(array.path.replace(/\/?$/, "/"));
		if (value !== undefined) supplyOmittedChunks(array, value);
		return array;
	}

	const overrides: Record<PropertyKey, unknown> = {
		__proto__: null,
		async get(key: string, requestOptions?: unknown) {
			if (METADATA_KEY.test(key)) return getDocument(key, requestOptions);
			documents.checkChunk(key);
			return inner.get(key, requestOptions);
		},
		async getRange(key: string, range: unknown, requestOptions?: unknown) {
			documents.checkChunk(key);
			refuseOmittedChunk(key, range);
			return inner.getRange?.(key, range, requestOptions);
		},
		async set(key: string, bytes: Uint8Array, ...rest: [unknown?]) {
			if (!METADATA_KEY.test(key)) {
				documents.checkChunk(key);
				await inner.set?.(key, bytes, ...rest);
				return;
			}
			const original = originals.get(bytes);
			if (!original) await refuseCorrected(key, bytes, async () => inner.get(key));
			await inner.set?.(key, original ?? bytes, ...rest);
			documents.forget(splitKey(key)[0]);
			siblings.clear();
		},
	};

	// A plain target, because a proxy may not misreport the members of a frozen store.
	return new Proxy({} as ScaleOffsetStore<Store>, {
		get(_, member) {
			if (member === "arrayExtensions") return [extendArray, ...(inner.arrayExtensions ?? [])];
			const value = Reflect.get(store, member);
			return typeof value === "function" ? (overrides[member] ?? value.bind(store)) : value;
		},
		set: (_, member, value) => Reflect.set(store, member, value),
		has: (_, member) => member in store,
		ownKeys: () => Reflect.ownKeys(store),
		getPrototypeOf: () => Reflect.getPrototypeOf(store),
		getOwnPropertyDescriptor(_, member) {
			const descriptor = Reflect.getOwnPropertyDescriptor(store, member);
			return descriptor && { ...descriptor, configurable: true };
		},
	});
}
