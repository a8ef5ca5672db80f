import { createDataset } from "zarr-scale-offset/dataset";

/** Throws unless a new dataset gives back what was written, under each compressor. */
export async function checkDatasets(compressors = ["blosc-zstd", "blosc-lz4", "gzip", "pcodec"]) {
	const packing = { min: 0, max: 9, maxError: 0.01 };
	for (const compressor of compressors) {
		const v = { dims: ["x"], shape: [300], dataType: "float32", packing, compressor };
		const dataset = await createDataset(new Map(), { variables: { v } });
		await dataset.write("v", null, 7);
		const { data } = await dataset.read("v");
		if (!data.every((value) => Math.abs(value - 7) <= 0.01)) throw new Error(`7 is ${data[0]}`);
	}
}
