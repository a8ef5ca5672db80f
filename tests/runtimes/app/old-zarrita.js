import { register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { readEach } from "./through-zarrita.js";

register(zarr.registry);
const plain = ["counts-blosc", "counts-sharded"];
const results = {
	refused: {
		...(await readEach(["codecs", "v2", "v3"], { cf: true })),
		...(await readEach(["legacy"])),
		"legacy, wrapped": (await readEach(["legacy"], {})).legacy,
		"codecs, alone": (await readEach(["codecs"])).codecs,
	},
	alone: await readEach(plain),
	wrapped: await readEach(plain, { cf: true }),
};
console.log(JSON.stringify(results));
