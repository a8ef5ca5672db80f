// Plans and writes arrays through zarrita, then has zarr-python and xarray read them.
// PYTHON names an interpreter that has tests/fixtures/requirements.txt installed.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import FileSystemStore from "@zarrita/storage/fs";
import { planPacking, register, withScaleOffset } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { precipitation } from "../../examples/precipitation.mjs";
import { run } from "../../scripts/process.mjs";
import { openAt, STORES, storeOf, writeStore } from "../support/fixtures.mjs";
import { bytesOf, vector } from "../support/helpers.mjs";

register(zarr.registry);
const folder = mkdtempSync(join(tmpdir(), "round-trip-"));
const saveValues = async (name, array) =>
	writeFileSync(join(folder, `${name}.bin`), bytesOf((await zarr.get(array)).data));

const rain = precipitation.data.with(7, Number.NaN);
const ramp = (Type, at) => Type.from({ length: 200 }, (_, i) => at(i));
const SOURCES = {
	rain,
	rain64: Float64Array.from(rain),
	constant: ramp(Float32Array, () => 7.1),
	missing: ramp(Float32Array, () => Number.NaN),
	far: ramp(Float64Array, (i) => 1e12 + i / 7),
	huge: ramp(Float32Array, (i) => (i - 100) * 3.3e36),
	tiny: ramp(Float32Array, (i) => i * 1e-42),
	counts: ramp(Int16Array, (i) => i - 30000),
	bytes: ramp(Int8Array, (i) => i - 100),
	topmost: ramp(Uint32Array, (i) => 2 ** 32 - 1 - i),
	timestamps: ramp(BigInt64Array, (i) => 2n ** 60n + 1n + BigInt(i)),
};
for (const [source, data] of Object.entries(SOURCES)) {
	for (const storedType of [
		"uint8",
		"int8",
		"int16",
		"uint16",
		"uint32",
		"int64",
		"uint64",
		"float16",
	]) {
		const { dataType, codecs, fillValue } = planPacking(data, { storedType });
		const name = `planned-${source}-${storedType}`;
		// The last chunk stays unwritten, so that the fill value is read too.
		const layout = { shape: [2 * data.length], chunkShape: [Math.ceil(data.length * 0.7)] };
		const store = new FileSystemStore(join(folder, `${name}.zarr`));
		const array = await zarr.create(store, { ...layout, dtype: dataType, codecs, fillValue });
		await zarr.set(array, [zarr.slice(data.length)], vector(data));
		await saveValues(name, array);
	}
}

for (const [title, fixture] of Object.entries(STORES).filter(([key]) =>
	/by xarray|_Unsigned, /.test(key),
)) {
	const name = title.replace(/\W+/g, "-");
	const store = await writeStore(join(folder, `${name}.zarr`), storeOf(fixture));
	const array = await openAt(withScaleOffset(store, { cf: true }), fixture.path);
	await zarr.set(array, [zarr.slice(2, 5), 3], 288.8);
	await zarr.set(array, [0, 0], Number.NaN);
	await saveValues(name, array);
}

run(process.env.PYTHON ?? "python3", ["tests/python/read_back.py", folder]);
rmSync(folder, { recursive: true });
