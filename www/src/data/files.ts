/** The bytes of a store, before anything is made of them. */

import { LRUCache } from "lru-cache";
import * as zarr from "zarrita";

export type Store = Required<zarr.AsyncReadable>;

export interface Files {
	store: Store;
	/** Every key, where they can be listed. */
	keys: string[];
	/** If a key that was taken as absent might instead be hidden: what the host said, and the cure. */
	doubtAbout(isWanted: (key: string) => boolean): { answer: string; remedy: string } | undefined;
}

export const nameOfFolder = ([file]: File[]) => file?.webkitRelativePath.split("/")[0] ?? "";

export function folderFiles(files: File[]): Files {
	const byKey = new Map(files.map((file) => [file.webkitRelativePath.replace(/^[^/]*/, ""), file]));
	const bytes = async (blob?: Blob) => blob && new Uint8Array(await blob.arrayBuffer());
	return {
		keys: [...byKey.keys()],
		store: {
			get: (key) => bytes(byKey.get(key)),
			getRange: (key, range) =>
				"suffixLength" in range
					? bytes(byKey.get(key)?.slice(-range.suffixLength))
					: bytes(byKey.get(key)?.slice(range.offset, range.offset + range.length)),
		},
		doubtAbout: () => undefined,
	};
}

const CACHE_BYTES = 256e6;

/** Keeps recent chunks, so that zooming, codes and series fetch nothing twice. */
export function cached(store: Store): { store: Store; forget(): void } {
	const recent = new LRUCache<string, { bytes: Uint8Array | undefined }>({
		maxSize: CACHE_BYTES,
		sizeCalculation: ({ bytes }, key) => key.length + (bytes?.length ?? 0),
	});
	const cache: zarr.ByteCache = {
		has: (key) => recent.has(key),
		get: (key) => recent.get(key)?.bytes,
		set: (key, bytes) => void recent.set(key, { bytes }),
	};
	return { store: zarr.withByteCaching(store, { cache }), forget: () => recent.clear() };
}

export const keyIn = (path: string, key: string) =>
	`${path.replace(/\/$/, "")}${key}` as zarr.AbsolutePath;

/** A store whose root is `path`. zarrita reads paths as URLs, which breaks a name with % or #. */
export function within(store: Store, path: string): Store {
	return {
		get: (key, options) => store.get(keyIn(path, key), options),
		getRange: (key, range, options) => store.getRange(keyIn(path, key), range, options),
	};
}
