/** A store on a web host, which may answer a missing key with something other than a plain 404. */

import * as zarr from "zarrita";
import { Problem } from "../problem.ts";
import type { Files } from "./files.ts";

/** Answers that may mean "no such key", and may hide a key that is there. */
const EVASIONS = {
	forbidden: { answer: "403 (forbidden)", remedy: "make the store's files public" },
	page: { answer: "a web page", remedy: "give the address of the files, with no sign-in" },
	cors: {
		answer: "a reply that does not let other sites read it (CORS)",
		remedy: "have the host send Access-Control-Allow-Origin with every reply",
	},
};
type Evasion = keyof typeof EVASIONS;

/** Some hosts label every file as HTML, so the label alone does not tell. */
async function isWebPage(request: Request, response: Response): Promise<boolean> {
	if (!response.ok || !response.headers.get("Content-Type")?.includes("html")) return false;
	const isWhole = request.method === "GET" && !request.headers.has("Range");
	const whole = isWhole ? response.clone() : await fetch(request.url, { signal: request.signal });
	return /^\s*<(!doctype|!--|html|head|body)/i.test(await whole.text());
}

async function ask(request: Request): Promise<Response | Evasion> {
	const { url, signal } = request;
	try {
		const response = await fetch(request);
		if (response.status === 403) return "forbidden";
		return (await isWebPage(request, response)) ? "page" : response;
	} catch {
		// A refusal and an outage look the same, until the request is repeated without CORS.
		await fetch(url, { mode: "no-cors", method: "HEAD", signal }).catch(() => {
			const { origin } = new URL(url);
			throw new Problem(`${origin} could not be reached. Check the address and the connection.`);
		});
		return "cors";
	}
}

function check(request: Request, response: Response): Response {
	const { origin, pathname } = new URL(request.url);
	const { ok, status } = response;
	if (status === 200 && /^bytes=[1-9]/.test(request.headers.get("Range") ?? "")) {
		const step =
			"Use a host that answers them, as Python's http.server does not, or open the store as a folder.";
		throw new Problem(`${origin} ignores Range requests, which a sharded array needs. ${step}`, {
			isFinal: true,
		});
	}
	if (ok || status === 404) return response;
	const advice = status === 401 ? "This page cannot sign in." : "It may be busy or down.";
	throw new Problem(`${origin} answered ${status} for ${pathname}. ${advice}`);
}

/** The connection broke while a body was being read. */
function interrupted(error: unknown): never {
	if (error instanceof Problem) throw error;
	throw new Problem("A download broke off. Check the connection.", { detail: `${error}` });
}

export function hostedFiles(root: URL): Files {
	/** How the host answers for a key that no store has. */
	let habit: Response | Evasion | undefined;
	const doubted = new Map<string, Evasion>();

	/** An evasion counts as "no such key" only if it is the host's habit. */
	async function fetchKey(key: string, request: Request): Promise<Response> {
		const answer = await ask(request);
		doubted.delete(key);
		if (answer instanceof Response) return check(request, answer);
		const absent = Object.assign(new URL("no-such-key", root), { search: root.search });
		if (answer !== habit) habit = await ask(new Request(absent, { signal: request.signal }));
		if (answer !== habit) {
			const { answer: words, remedy } = EVASIONS[answer];
			throw new Problem(`${root.origin} answered ${words} for ${key}. To read it, ${remedy}.`);
		}
		doubted.set(key, answer);
		return new Response(null, { status: 404 });
	}

	const storeFor = (key: string) =>
		new zarr.FetchStore(root, { fetch: (request) => fetchKey(key, request) });
	const escaped = (key: string) => key.replace(/[^/]+/g, encodeURIComponent) as zarr.AbsolutePath;
	return {
		keys: [],
		store: {
			get: (key, options) => storeFor(key).get(escaped(key), options).catch(interrupted),
			getRange: (key, range, options) =>
				storeFor(key).getRange(escaped(key), range, options).catch(interrupted),
		},
		doubtAbout(isWanted) {
			const [, evasion] = [...doubted].find(([key]) => isWanted(key)) ?? [];
			return evasion && EVASIONS[evasion];
		},
	};
}
