// The store that the page opens on: a real grid that is packed, and a computed one that is not.

import FileSystemStore from "@zarrita/storage/fs";
import { planPacking, register, write } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { precipitation } from "../examples/precipitation.mjs";

const BYTES = { name: "bytes", configuration: { endian: "little" } };
const ZSTD = { name: "zstd", configuration: { level: 3, checksum: false } };
const RADIANS = Math.PI / 180;

/** @type {(length: number, first: number, step: number) => Float32Array} */
const steps = (length, first, step) => Float32Array.from({ length }, (_, i) => first + i * step);

const [rows, columns] = precipitation.shape;
const latitudes = steps(rows, 86.5, -1);
const longitudes = steps(columns, -179.5, 1);
/** The 21st of each month, in days since the year began. */
const days = Float32Array.from(
	{ length: 12 },
	(_, month) => (Date.UTC(2016, month, 21) - Date.UTC(2016, 0, 1)) / 864e5,
);

/** Sunlight on level ground above the atmosphere at 12:00 UTC, for a circular orbit. */
function sunlight() {
	return Float32Array.from({ length: days.length * rows * columns }, (_, i) => {
		const day = days[Math.floor(i / rows / columns)];
		const latitude = RADIANS * latitudes[Math.floor(i / columns) % rows];
		const declination = -23.44 * RADIANS * Math.cos((2 * Math.PI * (day + 11)) / 366);
		const height =
			Math.sin(latitude) * Math.sin(declination) +
			Math.cos(latitude) * Math.cos(declination) * Math.cos(RADIANS * longitudes[i % columns]);
		return 1361 * Math.max(0, height);
	});
}

/** @param {string} folder */
export async function writeSample(folder) {
	const root = zarr.root(new FileSystemStore(folder));
	/** @type {Record<string, number>} */
	const sizes = { time: days.length, latitude: rows, longitude: columns };
	/** @type {Record<string, unknown>} */
	const metadata = {};

	/** @type {(name: string, dimensionNames: string[], values: Float32Array, attributes: Record<string, string>, codecs?: zarr.CodecMetadata[]) => Promise<void>} */
	async function add(name, dimensionNames, values, attributes, codecs = [BYTES]) {
		const shape = dimensionNames.map((dimension) => sizes[dimension]);
		const array = await zarr.create(root.resolve(name), {
			...{ shape, dimensionNames, attributes },
			chunkShape: shape.length === 1 ? shape : [1, 84, 180].slice(-shape.length),
			dtype: "float32",
			fillValue: Number.NaN,
			codecs: [...codecs, ZSTD],
		});
		await write(array, null, values);
		metadata[name] = JSON.parse(
			new TextDecoder().decode(await root.store.get(`/${name}/zarr.json`)),
		);
	}

	const restore = register(zarr.registry);
	await add("time", ["time"], days, { units: "days since 2016-01-01 12:00" });
	await add("latitude", ["latitude"], latitudes, { units: "degrees_north" });
	await add("longitude", ["longitude"], longitudes, { units: "degrees_east" });
	await add(
		"precipitation",
		["latitude", "longitude"],
		precipitation.data,
		{
			long_name: "Annual precipitation, 2016",
			units: "mm",
			source: "NOAA Climate Forecast System Version 2 (public domain), from vega-datasets",
		},
		planPacking(precipitation.data, { storedType: "uint16" }).codecs,
	);
	await add("sunlight", ["time", "latitude", "longitude"], sunlight(), {
		long_name: "Sunlight above the atmosphere",
		units: "W/m²",
		source: "Computed from the Sun's position for this page, not measured",
	});
	restore();

	const consolidated_metadata = { kind: "inline", must_understand: false, metadata };
	const group = { zarr_format: 3, node_type: "group", attributes: {}, consolidated_metadata };
	await root.store.set("/zarr.json", new TextEncoder().encode(JSON.stringify(group)));
}
