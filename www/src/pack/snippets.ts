/** Programs that write the packed array, from its values in a file. They hold no text of the store's. */

import { shapeOf } from "../data/field.ts";
import { chunksFor, ZSTD } from "./dataset.ts";
import type { Packed } from "./pack.ts";
import { RARE_TYPES } from "./settings.ts";

export const VALUES_FILE = "values.bin";

/** These documents have no `true`, `false` or `null`, so each is also JavaScript and Python. */
const literal = (value: unknown) => JSON.stringify(value).replace(/([:,])/g, "$1 ");

const listed = (items: unknown[], indent: string) =>
	items.map((item) => `${indent}${literal(item)},`).join("\n");

function javascript({ plan, values, result }: Packed): string {
	const shape = shapeOf(result.spans);
	const attributes = plan.attributes ? `\n  attributes: ${literal(plan.attributes)},` : "";
	return `// npm install zarr-scale-offset zarrita @zarrita/storage
import { readFile } from "node:fs/promises";
import FileSystemStore from "@zarrita/storage/fs";
import { register, withScaleOffset, write } from "zarr-scale-offset";
import * as zarr from "zarrita";

const { buffer } = new Uint8Array(await readFile("${VALUES_FILE}"));
const values = new ${values[Symbol.toStringTag]}(buffer);

register(zarr.registry);
const store = new FileSystemStore("packed.zarr");
await zarr.create(store, {
  shape: ${literal(shape)},
  chunkShape: ${literal(chunksFor(shape))},
  dtype: "${plan.dtype}",
  fillValue: ${plan.fillValue},${attributes}
  codecs: [
${listed([...plan.codecs, ZSTD], "    ")}
  ],
});
const array = await zarr.open(withScaleOffset(store, { cf: true }), { kind: "array" });
await write(array, null, values);`;
}

function loading({ values, result }: Packed): string {
	const shape = shapeOf(result.spans).join(", ");
	return `values = np.fromfile("${VALUES_FILE}", "<f${values.BYTES_PER_ELEMENT}").reshape(${shape})`;
}

function byZarr(packed: Packed): string {
	return `# pip install zarr cast-value-rs
import numpy as np
import zarr

${loading(packed)}

array = zarr.create_array(
    "packed.zarr",
    shape=values.shape,
    chunks=${literal(chunksFor(shapeOf(packed.result.spans)))},
    dtype=values.dtype,
    fill_value=np.nan,
    filters=[
${listed(packed.plan.codecs.slice(0, -1), "        ")}
    ],
)
array[...] = values`;
}

function byXarray(packed: Packed): string {
	const { dtype, attributes } = packed.plan;
	return `# pip install xarray zarr
import numpy as np
import xarray as xr

${loading(packed)}

array = xr.DataArray(values.astype("f8"), name="values")
array.encoding = ${literal({ dtype, ...attributes })}
array.to_zarr("packed.zarr")`;
}

/** ml_dtypes rounds only to nearest-even, so this picks among the type's values itself. */
const CHOICES: Record<string, string> = {
	"nearest-even": "(over > under) | ((over == under) & (codes[below] % 2 == 1))",
	"nearest-away": "(over > under) | ((over == under) & (scaled > 0))",
	"towards-zero": "scaled < 0",
	"towards-positive": "True",
	"towards-negative": "False",
};

function byNumpy(packed: Packed): string {
	const { codecs, storedType, dtype } = packed.plan;
	const scalings = codecs
		.filter(({ name }) => name === "scale_offset")
		.map(
			({ configuration: { offset = 0, scale = 1 } }) =>
				`scaled = (scaled - ${offset}) * ${scale}\n`,
		);
	const rounding =
		codecs.find(({ name }) => name === "cast_value")?.configuration.rounding ?? "nearest-even";
	const bytes = packed.result.codes?.BYTES_PER_ELEMENT ?? 1;
	const table =
		storedType === "uint4"
			? `table = np.append(np.arange(15), np.nan)`
			: `table = np.arange(${256 ** bytes}, dtype="u${bytes}").view(ml_dtypes.${storedType}).astype("f4")`;
	return `# pip install numpy ml_dtypes
# zarr-python cannot cast to ${storedType}, so NumPy writes the one chunk.
import json
from pathlib import Path

import ml_dtypes
import numpy as np

${loading(packed)}

scaled = values
${scalings.join("")}${table}
levels, codes = np.unique(table, return_index=True)  # NaN comes last
below = np.searchsorted(levels, scaled, "right") - 1
above = np.searchsorted(levels, scaled, "left")
over, under = scaled - levels[below], levels[above] - scaled
chunk = codes[np.where(${CHOICES[`${rounding}`]}, above, below)]

store = Path("packed.zarr")
store.mkdir()
chunk.astype("<u${bytes}").tofile(store / ("c" + ".0" * values.ndim))
(store / "zarr.json").write_text(json.dumps({
    "zarr_format": 3,
    "node_type": "array",
    "shape": values.shape,
    "data_type": "${dtype}",
    "fill_value": "NaN",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": values.shape}},
    "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
    "codecs": [
${listed(codecs, "        ")}
    ],
}))`;
}

export function snippetsFor(packed: Packed): Record<string, string> {
	const { attributes, codecs, storedType } = packed.plan;
	const python = attributes ? byXarray : RARE_TYPES.includes(storedType) ? byNumpy : byZarr;
	return {
		JavaScript: javascript(packed),
		Python: python(packed),
		Metadata: JSON.stringify(attributes ? { attributes } : { codecs }, null, 2),
	};
}
