// A static file server on loopback, for the demo, the benchmark and the tests.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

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
 */
export async function serve(folder, { port = 0, headers = {}, intercept } = {}) {
	const server = createServer(async (request, response) => {
		for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
		if (await intercept?.(request, response)) return;
		try {
			const { pathname } = new URL(request.url, "http://localhost");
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
	await new Promise((resolve, reject) => {
		server.once("error", reject).listen(port, "127.0.0.1", resolve);
	});
	return {
		url: `http://127.0.0.1:${server.address().port}/`,
		close() {
			server.close();
			server.closeAllConnections();
		},
	};
}
