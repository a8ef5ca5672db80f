/** Code that creates an array with a packing. */

import type { Packed } from "./pack.ts";

const oneLine = (value: unknown) => JSON.stringify(value).replace(/([:,])/g, "$1 ");

export function snippets({ plan, result }: Packed): Record<string, string> {
	const lines = (codecs: unknown[], indent: string) =>
		codecs.map((x) => `${indent}${oneLine(x)},`).join("\n");
	const shape = `${result.height}, ${result.width}`;
	const isNumpyType = !/^(bfloat16|float8|u?int4)/.test(plan.storedType);
	const warning = isNumpyType
		? ""
		: `# zarr-python needs an extension that adds ${plan.storedType}.\n`;
	return {
		"Codec JSON": JSON.stringify(plan.codecs, null, 2),
		JavaScript: `import * as zarr from "zarrita";
import { register } from "zarr-scale-offset";

register(zarr.registry);
const array = await zarr.create(new Map(), {
  shape: [${shape}],
  chunkShape: [${shape}],
  dtype: "${plan.dataType}",
  fillValue: NaN,
  codecs: [
${lines(plan.codecs, "    ")}
  ],
});`,
		Python: `# pip install zarr cast-value-rs
${warning}import zarr

array = zarr.create_array(
    "packed.zarr",
    shape=(${shape}),
    dtype="${plan.dataType}",
    fill_value=float("nan"),
    filters=[
${lines(plan.codecs.slice(0, -1), "        ")}
    ],
)`,
	};
}
