/**
 * Opening an array takes zarrita up to three steps: `.zattrs`, the array's document, and the array
 * extensions. This hands each step what the one before it fetched, so that we add no request.
 */

import { type Bytes, folderOf, type Store, type ZarrArray } from "../io/objects.ts";
import { type Corrector, splitKey } from "./documents.ts";
import { correctWithSibling } from "./siblings.ts";
import { fitsFormat, isConsolidated, lookUp, type Source } from "./source.ts";

/** By folder, the newest thing that was left, to be taken once for each time that one was. */
class Handover<Thing> {
	readonly #left = new Map<string, { thing: Thing; owed: number }>();

	leave(folder: string, thing: Thing): void {
		this.#left.set(folder, { thing, owed: (this.#left.get(folder)?.owed ?? 0) + 1 });
	}

	take(folder: string): Thing | undefined {
		const left = this.#left.get(folder);
		if (left && --left.owed === 0) this.drop(folder);
		return left?.thing;
	}

	drop(folder: string): void {
		this.#left.delete(folder);
	}
}

const isEmpty = (attributes: object) => Object.keys(attributes).length === 0;

export class Openings {
	readonly #fetched = new Handover<Map<string, Bytes>>();
	readonly #sources = new Handover<{ source: Source; wasHanded: boolean }>();

	constructor(
		readonly inner: Store,
		readonly corrector: Corrector,
	) {}

	/** Resolves to a document as it is stored, and as it is shown. */
	async get(key: string, options: unknown): Promise<{ stored: Bytes; shown: Bytes }> {
		const [folder, file] = splitKey(key);
		// zarrita names a signal when it opens an array, even if it has none. Others get no hand-over.
		const isOpening = "signal" in Object(options);
		const handed = isOpening && file === ".zarray" ? this.#fetched.take(folder) : undefined;
		const fetched = new Map(handed);
		const fetch = async (wanted: string) => {
			if (!fetched.has(wanted)) fetched.set(wanted, await this.inner.get(wanted, options));
			return fetched.get(wanted);
		};
		const show: Corrector["show"] = (source, cf, at) => {
			const shown = this.corrector.show(source, cf, at);
			if (isOpening && at === folder && file !== ".zattrs") {
				this.#sources.leave(folder, { source, wasHanded: handed !== undefined });
			}
			return shown;
		};
		const stored = await fetch(key);
		const shown =
			stored && (await correctWithSibling(key, stored, fetch, { ...this.corrector, show }));
		if (isOpening && file === ".zattrs" && this.corrector.cf) this.#fetched.leave(folder, fetched);
		return { stored, shown };
	}

	/** The source of an array that zarrita has just opened. A cache may have kept its document from us. */
	async sourceOf(array: ZarrArray): Promise<Source | undefined> {
		const { source, wasHanded } = this.#sources.take(folderOf(array)) ?? {};
		if (!source || isConsolidated(array.store) || !fitsFormat(source.array, array))
			return lookUp(array);
		// An array that did not ask for its attributes was handed those of an opening that failed.
		return wasHanded && isEmpty(array.attrs) && !isEmpty(source.attributes)
			? lookUp(array)
			: source;
	}

	forget(folder: string): void {
		this.#fetched.drop(folder);
		this.#sources.drop(folder);
	}
}
