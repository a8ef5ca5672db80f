/** The wrapper as a `fetch`, for libraries that build their own store. */

import { CodecError } from "../base/errors.ts";
import { chunkFetcher } from "../io/get-chunk.ts";
import { NO_CHUNK } from "../io/objects.ts";
import type { Layout } from "../layout/types.ts";
import { omittedRefusal } from "../zarrita/private-codec.ts";
import { type Beside, badAnswer, type Fetch, storeBeside } from "./beside.ts";
import { type Corrector, METADATA_KEY } from "./documents.ts";
import { showsNanFill } from "./extension.ts";
import { readOptions, type StoreOptions } from "./options.ts";
import { INNER_SEPARATOR, show, showWithNanFill } from "./show.ts";
import { correctWithSibling } from "./siblings.ts";

/** The global `fetch`, where the program's types declare one. */
type GlobalFetch = typeof globalThis extends { fetch: infer Fetch } ? Fetch : never;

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
	/** Each keeps the indexes of shards. They are by query, which may name a version of the store. */
	fetchers: Map<string, ReturnType<typeof chunkFetcher>>;
}

/** What `fetch` resolves a relative URL against. */
const pageUrl = () => globalThis.document?.baseURI ?? globalThis.location?.href;

/** A `Request` of any realm or library. */
function asRequest(input: RequestInfo | URL): Request | undefined {
	return typeof (input as Request)?.url === "string" ? (input as Request) : undefined;
}

/** A % that starts no character stands for itself. */
function decodePath(path: string): string {
	const bytesOf = (escapes: string) =>
		Uint8Array.from(escapes.split("%").slice(1), (hex) => Number.parseInt(hex, 16));
	return path.replace(/(%[\da-f]{2})+/gi, (escapes) => new TextDecoder().decode(bytesOf(escapes)));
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
	if (typeof innerFetch !== "function" || !baseUrl || !URL.canParse(`${baseUrl}`, pageUrl())) {
		throw new CodecError(
			"invalid_input",
			"wrapFetch takes a fetch function, and the URL of a store",
		);
	}
	const fetch = innerFetch as Fetch;
	const { cf, pool } = readOptions(options);
	if (pool) throw new CodecError("invalid_config", "wrapFetch has no pool: it only sees requests");
	const base = new URL(`${baseUrl}`, pageUrl());
	const root = base.pathname.replace(/\/$/, "");
	const store = storeBeside(fetch, root);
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
			nanFilled.set(folder, { layout, pattern: chunkPattern(layout), fetchers: new Map() });
			return filled;
		},
	};

	/** The key of a whole GET under the base. */
	function keyOf(input: RequestInfo | URL, init?: RequestInit): string | undefined {
		const request = asRequest(input);
		const address = request?.url ?? `${input}`;
		const from = pageUrl();
		if ((init?.method ?? request?.method ?? "GET").toUpperCase() !== "GET") return undefined;
		if (!URL.canParse(address, from)) return undefined;
		const { protocol, host, pathname } = new URL(address, from);
		if (protocol !== base.protocol || host !== base.host || !pathname.startsWith(`${root}/`))
			return;
		if (new Headers(init?.headers ?? request?.headers).has("range")) return undefined;
		return decodePath(pathname.slice(root.length));
	}

	function arrayOf(key: string) {
		for (let end = key.indexOf("/") + 1; end > 0; end = key.indexOf("/", end) + 1) {
			const [folder, rest] = [key.slice(0, end), key.slice(end)];
			const array = nanFilled.get(folder);
			if (array?.pattern.test(rest)) return { ...array, folder, rest };
		}
		return undefined;
	}

	async function innerChunk(array: NanFilled & { folder: string; rest: string }, beside: Beside) {
		const { layout, fetchers, folder, rest } = array;
		const { search } = new URL(beside.request.url);
		const fetchChunk = fetchers.get(search) ?? chunkFetcher(store, folder, layout);
		fetchers.set(search, fetchChunk);
		const { content } = await fetchChunk(rest.split(INNER_SEPARATOR).slice(1).map(Number), beside);
		if (!("given" in content)) return new Response(content as BodyInit);
		if (content.value === layout.fill.value) return new Response(NO_CHUNK);
		throw omittedRefusal();
	}

	return async (input, init) => {
		const key = keyOf(input, init);
		const array = key === undefined ? undefined : arrayOf(key);
		if (!key || !(array || METADATA_KEY.test(key))) return fetch(input, init);
		const given = asRequest(input);
		const request = new Request(given ? new Request(given.url, given) : input, init);
		const beside = { request, signal: init?.signal ?? given?.signal };
		if (array?.layout.shard) return innerChunk(array, beside);

		const response = await fetch(input, init);
		if (array && response.status === 404) return new Response(NO_CHUNK);
		// A reader may take 403 for a missing chunk, as OpenLayers does.
		if (array && response.status === 403) throw badAnswer(key, response);
		if (array || response.status !== 200) return response;
		const bytes = new Uint8Array(await response.clone().arrayBuffer());
		const sibling = (other: string) => store.get(other, beside);
		const corrected = await correctWithSibling(key, bytes, sibling, corrector);
		return corrected === bytes ? response : replaced(response, corrected);
	};
}
