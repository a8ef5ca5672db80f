// A static file server on loopback, for the demo, the benchmark and the tests.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @typedef {(request: IncomingMessage, response: ServerResponse) => unknown} Intercept */

/** @type {Record<string, string>} */
const TYPES = {
	".css": "text/css",
	".html": "text/html",
	".js": "text/javascript",
	".json": "application/json",
	".mjs": "text/javascript",
	".svg": "image/svg+xml",
	".wasm": "application/wasm",
};

/**
 * `intercept(request, response)` may answer a request itself, by returning true.
 * Resolves to `{ url, close }`; the URL ends in a slash.
 * @param {string} folder
 * @param {{ port?: number, headers?: Record<string, string>, intercept?: Intercept }} [options]
 */
export async function serve(folder, { port = 0, headers = {}, intercept } = {}) {
	const server = createServer(async (request, response) => {
		for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
		if (await intercept?.(request, response)) return;
		try {
			const { pathname } = new URL(request.url ?? "/", "http://localhost");
			const path = normalize(decodeURIComponent(pathname)).replace(/[\\/]$/, "/index.html");
			let body = await readFile(join(folder, path));
			response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
			const [, first, last] = request.headers.range?.match(/^bytes=(\d+)-(\d+)$/) ?? [];
			if (first) {
				response.statusCode = 206;
				body = body.subarray(Number(first), Number(last) + 1);
			}
			response.setHeader("Content-Length", body.length).end(body);
		} catch {
			response.writeHead(404).end();
		}
	});
	await once(server.listen(port, "127.0.0.1"), "listening");
	const address = /** @type {import("node:net").AddressInfo} */ (server.address());
	return {
		url: `http://127.0.0.1:${address.port}/`,
		close() {
			server.close();
			server.closeAllConnections();
		},
	};
}
