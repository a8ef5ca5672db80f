/**
 * Opening an array takes zarrita up to three steps: `.zattrs`, the array's document, and the array
 * extensions. This hands each step what the one before it fetched, so that we add no request.
 */

import { type Bytes, folderOf, type Store, type ZarrArray } from "../io/objects.ts";
import { type Corrector, splitKey } from "./documents.ts";
import { isWebPage } from "./json.ts";
import { correctWithSibling } from "./siblings.ts";
import { isConsolidated, lookUp, type Source } from "./source.ts";

type Fetched = Map<string, Bytes>;

export class Openings {
	/** By folder, what `.zattrs` fetched, and how many requests for `.zarray` may take it. */
	readonly #handed = new Map<string, { fetched: Fetched; owed: number }>();
	/** By folder, the source of the document that was last served. */
	readonly #served = new Map<string, { source: Source; wasHanded: boolean }>();
	#isV2: boolean | undefined;

	constructor(
		readonly inner: Store,
		readonly corrector: Corrector,
	) {}

	#take(folder: string): Fetched | undefined {
		const handed = this.#handed.get(folder);
		if (handed && --handed.owed === 0) this.#handed.delete(folder);
		return handed?.fetched;
	}

	/** Resolves to a document as it is stored, and as it is shown. */
	async get(key: string, options: unknown): Promise<{ stored: Bytes; shown: Bytes }> {
		const [folder, file] = splitKey(key);
		const handed = file === ".zarray" ? this.#take(folder) : undefined;
		const fetched: Fetched = new Map(handed);
		const fetch = async (wanted: string) => {
			if (!fetched.has(wanted)) fetched.set(wanted, await this.inner.get(wanted, options));
			return fetched.get(wanted);
		};
		const show: Corrector["show"] = (source, cf, at) => {
			if (at === folder) this.#served.set(folder, { source, wasHanded: handed !== undefined });
			return this.corrector.show(source, cf, at);
		};
		const stored = await fetch(key);
		const shown =
			stored && (await correctWithSibling(key, stored, fetch, { ...this.corrector, show }));
		if (stored && !isWebPage(stored)) this.#isV2 = file !== "zarr.json";
		if (file === ".zattrs" && this.corrector.cf) {
			this.#handed.set(folder, { fetched, owed: (this.#handed.get(folder)?.owed ?? 0) + 1 });
		}
		return { stored, shown };
	}

	/** The source of an array that zarrita has just opened. */
	async sourceOf(array: ZarrArray): Promise<Source | undefined> {
		const folder = folderOf(array);
		const { source, wasHanded } = this.#served.get(folder) ?? {};
		// A consolidated store answers for itself, and so does a cache that another wrapper filled.
		if (!source || isConsolidated(array.store)) return lookUp(array, this.#isV2);
		// An array that did not ask for its attributes was handed those of some earlier request.
		const isEmpty = (attributes: object) => Object.keys(attributes).length === 0;
		const isLeftOver = wasHanded && isEmpty(array.attrs) && !isEmpty(source.attributes);
		if (!isLeftOver) return source;
		this.forget(folder);
		return lookUp(array, true);
	}

	forget(folder: string): void {
		this.#handed.delete(folder);
		this.#served.delete(folder);
	}
}
