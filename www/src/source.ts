/** A store that the user chose, and the arrays in it. */

import { withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";

export interface Source {
	/** Corrected metadata, with CF attributes still in place. */
	plain: zarr.AsyncReadable;
	unpacked: zarr.AsyncReadable;
	/** Empty for a group that does not list its members. */
	arrays: string[];
	/** Drops the chunks that the two views shared while a window loaded. */
	forgetChunks(): void;
}

export function folderStore(files: File[]): [zarr.AsyncReadable, keys: string[]] {
	const byKey = new Map(files.map((file) => [file.webkitRelativePath.replace(/^[^/]*/, ""), file]));
	const bytes = async (blob?: Blob) => blob && new Uint8Array(await blob.arrayBuffer());
	const store: zarr.AsyncReadable = {
		get: (key) => bytes(byKey.get(key)),
		getRange: (key, range) =>
			"suffixLength" in range
				? bytes(byKey.get(key)?.slice(-range.suffixLength))
				: bytes(byKey.get(key)?.slice(range.offset, range.offset + range.length)),
	};
	return [store, [...byKey.keys()]];
}

export function httpStore(url: URL, signal: AbortSignal): zarr.AsyncReadable {
	async function explaining(request: Request): Promise<Response> {
		try {
			return await fetch(request, { signal: AbortSignal.any([request.signal, signal]) });
		} catch (error) {
			if (!(error instanceof TypeError)) throw error;
			// A refusal and an outage look the same, until the request is repeated without CORS.
			const answered = await fetch(request.url, { method: "HEAD", mode: "no-cors" }).catch(
				() => false,
			);
			throw new Error(
				answered
					? `${url.origin} answered, but does not let other sites read it (CORS). It must send Access-Control-Allow-Origin.`
					: `${url.origin} could not be reached. Check the address and the connection.`,
			);
		}
	}
	return new zarr.FetchStore(url, { fetch: explaining });
}

/** An array's metadata, in the members that v2 and v3 have. */
export interface ArrayDocument {
	zarr_format: number;
	node_type?: string;
	dtype?: unknown;
	data_type?: unknown;
	filters?: Record<string, unknown>[] | null;
	codecs?: zarr.CodecMetadata[];
}

export async function readDocument(
	store: zarr.AsyncReadable,
	path: string,
): Promise<ArrayDocument | undefined> {
	for (const name of ["zarr.json", ".zarray", ".zgroup"]) {
		const bytes = await store.get(zarr.root(store).resolve(path).resolve(name).path);
		if (bytes) return JSON.parse(new TextDecoder().decode(bytes));
	}
	return undefined;
}

export function isArray(document: ArrayDocument | undefined): document is ArrayDocument {
	return document?.node_type === "array" || document?.dtype !== undefined;
}

/** Opens by the known version: trying both would report any error as "not found". */
export function openArray(store: zarr.AsyncReadable, path: string, { zarr_format }: ArrayDocument) {
	const location = zarr.root(store).resolve(path);
	const options = { kind: "array" } as const;
	return zarr_format === 2 ? zarr.open.v2(location, options) : zarr.open.v3(location, options);
}

const METADATA = /\/(zarr\.json|\.z[a-z]+)$/;

/** @param keys Every key of the store, where they can be listed. */
export async function openSource(store: zarr.AsyncReadable, keys: string[] = []): Promise<Source> {
	const cache = new Map<string, Uint8Array | undefined>();
	const shared = zarr.withByteCaching(store, { cache });
	const view = (cf: boolean) => zarr.withMaybeConsolidatedMetadata(withScaleOffset(shared, { cf }));
	const [plain, unpacked] = [await view(false), await view(true)];

	const listed = "contents" in plain ? plain.contents().map(({ path }) => path) : [];
	const found = keys
		.filter((key) => METADATA.test(key))
		.map((key) => key.replace(METADATA, "") || "/");
	const paths = [...new Set(["/", ...listed, ...found])];
	const documents = await Promise.all(paths.map((path) => readDocument(plain, path)));
	if (!documents.some(Boolean)) {
		throw new Error("No Zarr store was found there: it has no zarr.json, .zarray or .zgroup.");
	}
	// Maps before coordinates, so that the first choice is one that can be drawn.
	const rank = (document: object) =>
		Number("shape" in document && (document.shape as []).length >= 2);
	const arrays = paths
		.flatMap((path, i) => (isArray(documents[i]) ? [{ path, rank: rank(documents[i]) }] : []))
		.sort((a, b) => b.rank - a.rank)
		.map(({ path }) => path);
	return {
		plain,
		unpacked,
		arrays,
		forgetChunks() {
			for (const key of cache.keys()) if (!METADATA.test(key)) cache.delete(key);
		},
	};
}
