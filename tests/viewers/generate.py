"""Rewrites stores.json: stores as xarray writes them, and what it reads back from each.

It needs ../fixtures/requirements.txt. Run `npm run format` afterwards.
"""

import base64
import json
import tempfile
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import xarray as xr
from zarr.codecs import BloscCodec, GzipCodec, ZstdCodec

warnings.simplefilter("ignore")


def rainfall():
    """32 by 32 cells of half a degree, for chunks of 8 by 8 and shards of 16 by 16."""
    row, column = np.mgrid[:32, :32]
    rain = 10.01 + row // 2 * 5 + column // 4 * 0.37
    rain[:16, :16] = 0  # A dry shard.
    rain[:8, 16:24] = 0  # A dry chunk in a wet shard.
    rain[18:22, 2:6] = 0  # Dry cells in a wet chunk.
    rain[24:, 24:] = np.nan  # A chunk that is all missing.
    rain[18:22, 10:14] = np.nan  # Missing cells in a wet chunk.
    centres = np.arange(32) * 0.5 - 7.75
    coords = {"lat": centres[::-1], "lon": centres}
    return xr.Dataset({"rain": (("lat", "lon"), rain, {"units": "mm"})}, coords)


def ocean():
    """What the manual's samples read."""
    first = np.array([[285.5, 288.25, np.nan, 273], [290, 291.5, 292.25, np.nan]])
    sst = np.stack([first + 0.25 * day for day in range(3)])
    days = np.arange("2026-12-22", "2026-12-25", dtype="M8[D]").astype("M8[ns]")
    coords = {"time": days, "lat": [1.0, -1.0], "lon": ("lon", [0.0, 90, 180, 270], {"units": "degrees_east"})}
    return xr.Dataset({"sst": (("time", "lat", "lon"), sst, {"units": "K"})}, coords)


def text(data):
    return base64.b64encode(data).decode()


def written(dataset, zarr_format, consolidated, **encoding):
    [name] = dataset.data_vars
    options = {"zarr_format": zarr_format, "consolidated": consolidated}
    with tempfile.TemporaryDirectory() as folder:
        dataset.to_zarr(folder, mode="w", encoding={name: encoding}, **options)
        values = xr.open_zarr(folder, **options)[name].values
        files = {
            f"/{path.relative_to(folder)}": text(path.read_bytes())
            for path in sorted(Path(folder).rglob("*"))
            if path.is_file()
        }
    facts = {"path": name, "dataType": values.dtype.name, "shape": values.shape}
    return {**facts, "expected": text(values.tobytes()), "files": files}


def packed(zarr_format, consolidated, compressor, **encoding):
    cf = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -32768, "chunks": (8, 8)}
    return written(rainfall(), zarr_format, consolidated, compressors=compressor, **cf, **encoding)


def unpacked(zarr_format, compressor, **encoding):
    counts = (rainfall().fillna(-1) * 100).astype("int16")
    return written(counts, zarr_format, False, compressors=compressor, chunks=(16, 16), **encoding)


delta_and_shuffle = [numcodecs.Delta("<i2"), numcodecs.Shuffle(2)]
ocean_packing = {"dtype": "int16", "scale_factor": 0.25, "add_offset": 273.0, "_FillValue": -999}
stores = {
    "v2": packed(2, True, numcodecs.Blosc("lz4")),
    "v2-unconsolidated": packed(2, False, numcodecs.Zlib()),
    "v2-blosclz": packed(2, False, numcodecs.Blosc("blosclz", shuffle=0)),
    "v3": packed(3, True, ZstdCodec()),
    "v3-unconsolidated": packed(3, False, GzipCodec()),
    "v3-sharded": packed(3, True, ZstdCodec(), shards=(16, 16)),
    "counts-blosc": unpacked(2, numcodecs.Blosc("lz4")),
    "counts-filters": unpacked(2, numcodecs.GZip(), filters=delta_and_shuffle),
    "counts-sharded": unpacked(3, GzipCodec(), shards=(32, 16)),
    "ocean": written(ocean(), 2, True, chunks=(1, 2, 2), **ocean_packing),
}
Path(__file__).with_name("stores.json").write_text(json.dumps(stores))
