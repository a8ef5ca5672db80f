// Annual precipitation for 2016 in millimetres, from NOAA's Climate Forecast System Version 2
// (public domain), as published in the vega-datasets package. Rows run from 87°N southwards.

import { readFileSync } from "node:fs";

const file = new URL("../node_modules/vega-datasets/data/annual-precip.json", import.meta.url);
const { width, height, values } = JSON.parse(readFileSync(file, "utf8"));

export const precipitation = {
	data: Float32Array.from(values),
	shape: [height, width],
	stride: [width, 1],
};
