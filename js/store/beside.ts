/** The requests that `wrapFetch` makes for itself, each beside one that it was given. */

import { CodecError } from "../base/errors.ts";
import type { ByteRange, Bytes } from "../io/objects.ts";

export type Fetch = (input: RequestInfo | URL, init?: RequestInit) => Promise<Response>;

export interface Beside {
	/** Lends its query, headers and credentials. */
	request: Request;
	signal: AbortSignal | undefined;
}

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

/** A store over the keys under `root`, a URL's path. */
export function storeBeside(fetch: Fetch, root: string) {
	async function ask(key: string, { request, signal }: Beside, method: string, range?: string) {
		const url = new URL(request.url);
		url.pathname = root + key.split("/").map(encodeURIComponent).join("/");
		const headers = new Headers(request.headers);
		for (const name of CONDITIONS) headers.delete(name);
		if (range) headers.set("Range", `bytes=${range}`);
		const { credentials, cache, redirect, referrerPolicy } = request;
		const init = { method, headers, credentials, cache, redirect, referrerPolicy };
		return fetch(new Request(url, { ...init, signal: signal ?? null }));
	}

	async function bytesOf(key: string, response: Response): Promise<Bytes> {
		if (response.ok) return new Uint8Array(await response.arrayBuffer());
		// Attributes beside a hidden `.zarray` are a group's. Anything else that is hidden may matter.
		if (response.status === 404 || (response.status === 403 && key.endsWith("/.zarray"))) return;
		throw badAnswer(key, response);
	}

	async function getRange(key: string, range: ByteRange, beside: Beside): Promise<Bytes> {
		const length = "suffixLength" in range ? range.suffixLength : range.length;
		let offset = "offset" in range ? range.offset : undefined;
		if (offset === undefined) {
			// Across origins a suffix range needs a preflight, which many hosts do not answer.
			const head = await ask(key, beside, "HEAD");
			if (head.status === 404) return undefined;
			if (head.ok && declaredLength(head) >= length) offset = declaredLength(head) - length;
		}
		const text = offset === undefined ? `-${length}` : `${offset}-${offset + length - 1}`;
		const response = await ask(key, beside, "GET", text);
		// The caller checks the length of what comes; this spares it a whole shard's download.
		if (response.status !== 200 || !(declaredLength(response) > length))
			return bytesOf(key, response);
		await response.body?.cancel();
		const message = `the host ignored the Range header for ${key}, which a sharded array needs`;
		throw new CodecError("invalid_input", message);
	}

	const get = async (key: string, beside: Beside) => bytesOf(key, await ask(key, beside, "GET"));
	return { get, getRange };
}
