// The built demo, served from under a path, and hosts of stores for it to open.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { serve } from "../../scripts/serve.mjs";
import { buildDemo } from "../../www/build.mjs";
import { readFixture, storeOf, writeStore } from "../support/fixtures.mjs";

export const folder = mkdtempSync(join(tmpdir(), "demo-"));
await buildDemo(join(folder, "under", "a", "path"));

/** Stores that xarray wrote, each with the values that it reads from them. */
export const XARRAY = readFixture("demo.json").stores;

/** Puts a store in the folder that every host serves. */
export const publish = (name, store) => writeStore(join(folder, name), store);
for (const [name, fixture] of Object.entries(XARRAY)) await publish(name, storeOf(fixture));

const servers = [];
after(() => {
	for (const server of servers) server.close();
	rmSync(folder, { recursive: true, force: true });
});

export const CORS = { "Access-Control-Allow-Origin": "*" };

/** Returns a new host's address. `intercept` may answer a request itself, by returning true. */
export async function host(intercept, headers = CORS) {
	const server = await serve(folder, { headers, intercept });
	servers.push(server);
	return server.url;
}

export const PATH = "under/a/path/";
export const DEMO = (await host(undefined, {})) + PATH;
export const STORES = await host();
