/** The wrapper as a `fetch`, for libraries that build their own store. */

import { CodecError } from "../errors.ts";
import { chunkFetcher } from "../io/get-chunk.ts";
import { type ByteRange, type Bytes, NO_CHUNK, type Store } from "../io/objects.ts";
import type { Layout } from "../layout/types.ts";
import { omittedRefusal } from "../zarrita/private-codec.ts";
import { type Corrector, METADATA_KEY } from "./documents.ts";
import { showsNanFill } from "./extension.ts";
import { readOptions, type StoreOptions } from "./options.ts";
import { INNER_SEPARATOR, show, showWithNanFill } from "./show.ts";
import { correctWithSibling } from "./siblings.ts";

/** The global `fetch`, where the program's types declare one. */
type GlobalFetch = typeof globalThis extends { fetch: infer Fetch } ? Fetch : never;
type Fetch = (input: RequestInfo | URL, init?: RequestInit) => Promise<Response>;

/** Statuses by which hosts say that there is no such key. */
const MISSING = [403, 404];
/** Headers that are about the document that was asked for, and about no other. */
const CONDITIONS = ["if-none-match", "if-modified-since", "if-match", "if-unmodified-since"];

/** A store over the keys beside a request, with that request's query, headers and credentials. */
function storeBeside(
	fetch: Fetch,
	request: Request,
	root: string,
): Required<Pick<Store, "get" | "getRange">> {
	async function ask(key: string, range?: string): Promise<Bytes> {
		const url = new URL(request.url);
		url.pathname = root + key.split("/").map(encodeURIComponent).join("/");
		const own = new Request(url, request);
		for (const name of CONDITIONS) own.headers.delete(name);
		if (range) own.headers.set("Range", `bytes=${range}`);
		const response = await fetch(own);
		// Of a shard, 403 may as well mean that access has ended.
		if (range ? response.status === 404 : MISSING.includes(response.status)) return undefined;
		if (response.ok) return new Uint8Array(await response.arrayBuffer());
		throw new CodecError("invalid_input", `the host answered ${response.status} for ${key}`);
	}
	const rangeText = (range: ByteRange) =>
		"suffixLength" in range
			? `-${range.suffixLength}`
			: `${range.offset}-${range.offset + range.length - 1}`;
	return { get: (key) => ask(key), getRange: (key, range) => ask(key, rangeText(range)) };
}

function replaced(response: Response, bytes: Uint8Array): Response {
	const headers = new Headers(response.headers);
	for (const name of ["content-length", "content-encoding", "etag"]) headers.delete(name);
	return new Response(bytes as BodyInit, {
		status: response.status,
		statusText: response.statusText,
		headers,
	});
}

/** An array that is shown with a fill value of NaN, which its missing chunks do not hold. */
interface NanFilled {
	layout: Layout;
	/** Matches the rest of a chunk's key. */
	pattern: RegExp;
}

function chunkPattern({ keys, shard }: Layout): RegExp {
	const { prefix, separator } = shard ? { prefix: "c", separator: INNER_SEPARATOR } : keys;
	const next = String.raw`${separator.replace(/\W/g, "\\$&")}\d+`;
	return new RegExp(`^${prefix || "\\d+"}(${next})*$`);
}

/**
 * Returns a `fetch` that corrects whole GETs of metadata under `baseUrl`, and passes on every other
 * request. It is safe as `globalThis.fetch`. Call `register` as well.
 */
export function wrapFetch(
	fetch: (input: never, init?: never) => unknown,
	baseUrl: string | { href: string },
	options?: Omit<StoreOptions, "pool">,
): GlobalFetch;
export function wrapFetch(innerFetch: unknown, baseUrl: unknown, options: unknown = {}): Fetch {
	const page = globalThis.location?.href;
	if (typeof innerFetch !== "function" || !baseUrl || !URL.canParse(`${baseUrl}`, page)) {
		throw new CodecError(
			"invalid_input",
			"wrapFetch takes a fetch function, and the URL of a store",
		);
	}
	const fetch = innerFetch as Fetch;
	const { cf, pool } = readOptions(options);
	if (pool) throw new CodecError("invalid_config", "wrapFetch has no pool: it only sees requests");
	const base = new URL(`${baseUrl}`, page);
	const root = base.pathname.replace(/\/$/, "");
	const nanFilled = new Map<string, NanFilled>();

	const corrector: Corrector = {
		cf,
		mayBeRounded: false,
		// No array extension will finish the work.
		mostAtOnce: Infinity,
		show(source, how, folder) {
			const shown = show(source, how);
			const { layout } = shown;
			nanFilled.delete(folder);
			if (!layout || !showsNanFill(layout, how)) return shown;
			const blanks = [layout.fill, layout.shard?.omitted ?? layout.fill];
			if (blanks.every(({ value }) => value === "NaN")) return shown;
			const filled = showWithNanFill(source, how, layout);
			nanFilled.set(folder, { layout, pattern: chunkPattern(layout) });
			return filled;
		},
	};

	/** The key of a whole GET under the base. */
	function keyOf(input: RequestInfo | URL, init?: RequestInit): string | undefined {
		const request = input instanceof Request ? input : undefined;
		const address = request?.url ?? `${input}`;
		const from = globalThis.document?.baseURI ?? page;
		if ((init?.method ?? request?.method ?? "GET").toUpperCase() !== "GET") return undefined;
		if (!URL.canParse(address, from)) return undefined;
		const { protocol, host, pathname } = new URL(address, from);
		if (protocol !== base.protocol || host !== base.host || !pathname.startsWith(`${root}/`))
			return;
		if (new Headers(init?.headers ?? request?.headers).has("range")) return undefined;
		// A stray % stands for itself.
		return decodeURIComponent(pathname.slice(root.length).replace(/%(?![\da-f]{2})/gi, "%25"));
	}

	function arrayOf(key: string) {
		for (let end = key.indexOf("/") + 1; end > 0; end = key.indexOf("/", end) + 1) {
			const [folder, rest] = [key.slice(0, end), key.slice(end)];
			const array = nanFilled.get(folder);
			if (array?.pattern.test(rest)) return { ...array, folder, rest };
		}
		return undefined;
	}

	return async (input, init) => {
		const key = keyOf(input, init);
		const array = key === undefined ? undefined : arrayOf(key);
		if (!key || !(array || METADATA_KEY.test(key))) return fetch(input, init);
		const beside = storeBeside(fetch, new Request(input, init), root);

		if (array?.layout.shard) {
			const coords = array.rest.split(INNER_SEPARATOR).slice(1).map(Number);
			const { content } = await chunkFetcher(beside, array.folder, array.layout)(coords, undefined);
			if (!("given" in content)) return new Response(content as BodyInit);
			if (content.value === array.layout.fill.value) return new Response(NO_CHUNK);
			throw omittedRefusal();
		}
		const response = await fetch(input, init);
		if (array) {
			if (response.status === 404) return new Response(NO_CHUNK);
			if (response.status !== 403) return response;
			const message = `the host answered 403 for ${key}, which may or may not mean that it is missing`;
			throw new CodecError("invalid_input", `${message}; have it answer 404, or leave out nanFill`);
		}
		if (response.status !== 200) return response;
		const bytes = new Uint8Array(await response.clone().arrayBuffer());
		const corrected = await correctWithSibling(
			key,
			bytes,
			async (other) => beside.get(other),
			corrector,
		);
		return corrected === bytes ? response : replaced(response, corrected);
	};
}
