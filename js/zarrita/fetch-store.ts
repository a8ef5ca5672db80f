/** The requests that `wrapFetch` makes for itself, each modelled on one that it was given. */

import { CodecError } from "../base/errors.ts";
import type { ByteRange, Bytes } from "../io/store.ts";

export type Fetch = (input: RequestInfo | URL, init?: RequestInit) => Promise<Response>;

/** A request that was given to `wrapFetch`. It lends its query, headers and settings to our own. */
export interface Sample {
	url: string;
	settings: RequestInit;
	/** Whether they came as `init`, with members that a `Request` may hide, such as `dispatcher`. */
	hasInit: boolean;
	signal: AbortSignal | undefined;
}

const SETTINGS = "method headers credentials cache redirect referrer referrerPolicy mode signal";

/** @param input It may be a `Request` of any realm or library. */
export function sampleOf(input: RequestInfo | URL, init: RequestInit | undefined): Sample {
	const request = typeof (input as Request)?.url === "string" ? (input as Request) : undefined;
	const entries = SETTINGS.split(" ").map((name) => [
		name,
		Object(init)[name] ?? Object(request)[name],
	]);
	const settings: RequestInit = { ...init, ...Object.fromEntries(entries) };
	const signal = settings.signal ?? undefined;
	return { url: request?.url ?? `${input}`, settings, hasInit: Boolean(init), signal };
}

/** What `fetch` resolves a relative URL against. */
export const pageUrl = () => globalThis.document?.baseURI ?? globalThis.location?.href;

/** Headers that are about the document that was asked for, and about no other. */
const CONDITIONS = ["if-none-match", "if-modified-since", "if-match", "if-unmodified-since"];

/** Some hosts answer 403 for a missing key, but so does one whose permission has ended. */
export function badAnswer(key: string, { status }: Response): CodecError {
	const doubt = ", which may or may not mean that it is missing; have it answer 404 for that";
	const message = `the host answered ${status} for ${key}${status === 403 ? doubt : ""}`;
	return new CodecError("invalid_input", message);
}

function declaredLength({ headers }: Response): number {
	return Number(headers.get("content-length"));
}

/** @param offset Undefined for a suffix. Across origins, a host may hide the header. */
function startsAt({ headers }: Response, offset: number | undefined): boolean {
	const header = headers.get("content-range");
	const [, first, last, total] = /^bytes (\d+)-(\d+)\/(\d+|\*)$/i.exec(header ?? "") ?? [];
	if (offset !== undefined) return header === null || Number(first) === offset;
	return header === null || total === "*" || Number(last) + 1 === Number(total);
}

/** A store over the keys under `root`, a URL's path. */
export function fetchStore(fetch: Fetch, root: string) {
	async function ask(key: string, sample: Sample, method: string, range?: string) {
		const { settings, hasInit, signal = null } = sample;
		const url = new URL(sample.url, pageUrl());
		url.pathname = root + key.split("/").map(encodeURIComponent).join("/");
		const headers = new Headers(settings.headers);
		for (const name of CONDITIONS) headers.delete(name);
		if (range) headers.set("Range", `bytes=${range}`);
		const own = { ...settings, method, headers, signal, integrity: "" };
		// No script may make a request that navigates.
		if (own.mode === "navigate") own.mode = "same-origin";
		return fetch(new Request(url, own), hasInit ? own : undefined);
	}

	async function bytesOf(key: string, response: Response): Promise<Bytes> {
		if (response.ok) return new Uint8Array(await response.arrayBuffer());
		// Attributes beside a hidden `.zarray` are a group's. Anything else that is hidden may matter.
		if (response.status === 404 || (response.status === 403 && key.endsWith("/.zarray"))) return;
		throw badAnswer(key, response);
	}

	async function getRange(key: string, range: ByteRange, sample: Sample): Promise<Bytes> {
		const length = "suffixLength" in range ? range.suffixLength : range.length;
		let offset = "offset" in range ? range.offset : undefined;
		if (offset === undefined) {
			// Across origins a suffix range needs a preflight, which many hosts do not answer.
			const head = await ask(key, sample, "HEAD");
			if (head.status === 404) return undefined;
			if (head.ok && declaredLength(head) >= length) offset = declaredLength(head) - length;
		}
		const text = offset === undefined ? `-${length}` : `${offset}-${offset + length - 1}`;
		const response = await ask(key, sample, "GET", text);
		const isWhole = response.status === 200 && declaredLength(response) > length;
		const isOther = response.status === 206 && !startsAt(response, offset);
		// The caller checks the length of what comes; this spares it a whole shard's download.
		if (!isWhole && !isOther) return bytesOf(key, response);
		await response.body?.cancel();
		const sent = response.headers.get("content-range");
		const message = isWhole
			? `the host ignored the Range header for ${key}, which a sharded array needs`
			: `the host sent the range "${sent}" of ${key}, and was asked for bytes=${text}`;
		throw new CodecError("invalid_input", message);
	}

	const get = async (key: string, sample: Sample) => bytesOf(key, await ask(key, sample, "GET"));
	return { get, getRange };
}
