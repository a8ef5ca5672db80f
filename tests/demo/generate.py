"""Writes ../fixtures/demo.json: stores as xarray saves them, and what it reads.

Needs ../fixtures/requirements.txt.
"""

import base64
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from zarr.storage import MemoryStore

warnings.simplefilter("ignore")

NORTH, EAST = {"units": "degrees_north"}, {"units": "degrees_east"}
PACKED = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 15.0, "_FillValue": -999}


def spelled_files(files):
    def spelled(key, data):
        if key.endswith(("zarr.json", "zarray", "zattrs", "zgroup", "zmetadata")):
            return {"text": json.dumps(json.loads(data), separators=(",", ":"))}
        return base64.b64encode(data).decode()

    return {f"/{key}": spelled(key, files[key].to_bytes()) for key in sorted(files)}


def saved(dataset, encoding=None, expect=(), **options):
    """The files of a store, and the values that xarray reads from the variables in `expect`."""
    files = {}
    store = MemoryStore(files)
    dataset.to_zarr(store, encoding=encoding, **options)
    back = xr.open_zarr(store, chunks=None)

    return {
        "files": spelled_files(files),
        "values": {
            name: np.where(back[name].isnull(), None, back[name].values).tolist() for name in expect
        },
    }


def ocean():
    """Warmer to the north, to the east and with time. Latitudes rise, as in most archives."""
    lat, lon = np.arange(-75.0, 90, 30), np.arange(15.0, 360, 30)
    time = pd.to_datetime(["1981-12-31 00:00", "1982-01-01 06:00", "1982-03-01 00:00"])
    step, row, column = np.indices((3, 6, 12))
    sst = 1.37 * step + 4.01 * row + 0.13 * column
    sst[:, 1, 2] = np.nan
    attributes = {"long_name": "Sea temperature", "units": "degC"}
    return xr.Dataset(
        {
            "edges": (("lat", "side"), np.stack([lat - 15, lat + 15], 1)),
            "lon_bnds": (("lon", "side"), np.stack([lon - 15, lon + 15], 1)),
            "sst": (("time", "lat", "lon"), sst, attributes),
        },
        {"time": time, "lat": ("lat", lat, NORTH | {"bounds": "edges"}), "lon": ("lon", lon, EAST)},
    )


def regional():
    """Uneven latitudes about 60°N, and longitudes that jump at Greenwich."""
    coordinates = {
        "j": ("j", [56.0, 57, 60, 63, 64], NORTH),
        "i": ("i", [354.0, 357, 0, 3, 6, 9], EAST),
    }
    return xr.Dataset({"height": (("j", "i"), np.arange(30.0).reshape(5, 6))}, coordinates)


def odd():
    grid = np.arange(6).reshape(2, 3)
    variables = {
        "50% cloud": grid + 50.0,
        "a#b?": grid + 60.0,
        "broken": grid + 0.0,
        "counts": grid + 2**62 + 1,
        "half": (grid / 4).astype("f2"),
        "masked": np.where(grid == 1, np.nan, grid).astype("f4"),
        "pressure": 101_300 + grid / 8,
    }
    return xr.Dataset({name: (("y", "x"), values) for name, values in variables.items()})


def rain():
    """Its dry half is a chunk of zeros, which xarray leaves out."""
    values = np.array([[0, 0, 1.5, 2], [0, 0, 2.5, 3]])
    return xr.Dataset({"rain": (("y", "x"), values)})


def large():
    """Each value tells its chunk, and its cell's place in a tile of 4 by 4."""
    y, x = np.indices((3000, 4000))
    values = 100 * (y // 1000 * 4 + x // 1000) + 4 * (y % 4) + x % 4
    return xr.Dataset({"tiles": (("row", "column"), values / 2)})


def ensemble():
    """Text, durations, scalars and a mask, on a grid whose 2-D latitude rises, as cfgrib writes it."""
    row, column = np.indices((2, 3))
    coordinates = {
        "member": ["control", "p01"],
        "site": np.array([b"ams", b"osl"]),
        "step": pd.to_timedelta([0, 360, None], "min"),
        "tick": pd.to_datetime(["2026-12-24 00:00:00.25", "2026-12-24 00:00:00.50"]),
        "height": ((), 2.0, {"units": "m"}),
        "latitude": (("y", "x"), 50.0 + 2 * row + column / 2, NORTH),
        "longitude": (("y", "x"), 4.0 + column + row / 2, EAST),
    }
    dims = ("member", "site", "step", "tick", "y", "x")
    variables = {"gust": (dims, np.arange(144.0).reshape(2, 2, 3, 2, 2, 3)), "is_land": (("y", "x"), row > 0)}
    return xr.Dataset(variables, coordinates)


def nested():
    """The sea, two groups below its coordinates."""
    sea = ocean()[["sst"]]
    files = {}
    tree = xr.DataTree.from_dict({"/": sea.drop_vars("sst"), "/a/b": sea.drop_vars(["time", "lat", "lon"])})
    tree.to_zarr(MemoryStore(files), encoding={"/a/b": by_step})
    return {"files": spelled_files(files), "values": {}}


by_step = {"sst": PACKED | {"chunks": (1, 6, 12)}}
halves = {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}
swapped = ocean()[["sst"]].sortby("lat", ascending=False).transpose("lon", "lat", "time")
stores = {
    "ocean": saved(ocean(), by_step, ["sst"]),
    "ocean-v2": saved(ocean(), by_step, zarr_format=2),
    "ocean-sharded": saved(ocean(), {"sst": PACKED | {"chunks": (1, 3, 6), "shards": (3, 6, 12)}}),
    "ocean-swapped": saved(swapped, {"sst": PACKED}),
    "ocean-twice": saved(ocean().assign(ice=-ocean().sst, depth=ocean().sst[0].drop_vars("time")), by_step),
    "ensemble": saved(ensemble()),
    "nested": nested(),
    "regional": saved(regional()),
    "odd": saved(odd(), {"masked": {"_FillValue": -9999.0}}),
    "rain": saved(rain(), {"rain": halves | {"chunks": (2, 2)}}),
    "large": saved(large(), {"tiles": halves | {"chunks": (1000, 1000)}}),
}
target = Path(__file__).parent.parent / "fixtures" / "demo.json"
target.write_text(json.dumps({"stores": stores}, separators=(",", ":")) + "\n")
