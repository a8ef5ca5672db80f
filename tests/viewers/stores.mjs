// The stores that generate.py wrote with xarray.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromBase64, storeOf, writeStore } from "../support/fixtures.mjs";

export const XARRAY = JSON.parse(readFileSync(new URL("stores.json", import.meta.url), "utf8"));

/** The names of those that hold packed rainfall. */
export const RAINFALL = Object.keys(XARRAY).filter((name) => /^v[23]/.test(name));

/** The values that xarray reads from a packed store. */
export const valuesOf = (name) => new Float64Array(fromBase64(XARRAY[name].expected).buffer);

/** Writes each store to `<name>.zarr` in a folder. */
export async function writeAll(folder) {
	for (const [name, fixture] of Object.entries(XARRAY)) {
		await writeStore(join(folder, `${name}.zarr`), storeOf(fixture));
	}
}
