// Reads stores that Python wrote. The matrix puts fixture.js beside this file.

import { createPool, read, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { PACKED, stores } from "./fixture.js";

const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const toBase64 = ({ buffer }) => btoa(String.fromCharCode(...new Uint8Array(buffer)));

export function open(name, options) {
	const { files, path } = stores[name];
	const get = async (key) => files[key] && fromBase64(files[key]);
	const getRange = async (key, { offset, length, suffixLength }) =>
		(await get(key))?.slice(...(suffixLength ? [-suffixLength] : [offset, offset + length]));
	const store = options ? withScaleOffset({ get, getRange }, options) : { get, getRange };
	return zarr.open(zarr.root(store).resolve(path), { kind: "array" });
}

/** By name, each store's values in base64, or its error. */
export async function readEach(names, options, get = zarr.get) {
	const results = {};
	for (const name of names) {
		try {
			results[name] = toBase64((await get(await open(name, options))).data);
		} catch (thrown) {
			const { code, message } = thrown.code ? thrown : (thrown.cause ?? thrown);
			results[name] = { code, message };
		}
	}
	return results;
}

/** Takes zarrita's compressors away first, so that only our decoders can succeed. */
export function withOurDecoders() {
	for (const name of ["blosc", "zstd", "gzip", "zlib"]) {
		zarr.registry.delete(name);
		zarr.registry.delete(`numcodecs.${name}`);
	}
	register(zarr.registry);
	return readEach(PACKED, { cf: true });
}

/** What is left where our decoders cannot be had. */
export async function withFallbacks() {
	register(zarr.registry);
	const names = Object.keys(stores);
	return {
		wrapped: await readEach(names, { cf: true }),
		alone: await readEach(names.filter((name) => name.startsWith("counts"))),
	};
}

/** `declined` counts the chunks that the workers handed back to this thread. */
export async function withPool(makeWorker) {
	const counts = { decoded: 0, declined: 0 };
	const count = ({ outcome }) => outcome && counts[outcome.buffers ? "decoded" : "declined"]++;
	const pool = createPool(() => {
		const worker = makeWorker();
		if (worker.on) worker.on("message", count);
		else worker.addEventListener("message", ({ data }) => count(data));
		return worker;
	}, 2);
	const results = {
		get: await readEach(PACKED, { cf: true, pool }),
		read: await readEach(PACKED, { cf: true }, (array) => read(array, null, { pool, stats: true })),
	};
	await pool.close();
	return { ...results, ...counts };
}
