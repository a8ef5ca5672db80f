"""Prints the median milliseconds that xarray takes to store what datasets.mjs has stored."""

import json
import statistics
import sys
import time
import warnings

import numpy as np
import xarray as xr

warnings.simplefilter("ignore")
folder, variable = sys.argv[1], json.loads(sys.argv[2])
dims, shape, packing = variable["dims"], variable["shape"], variable["packing"]
data = np.fromfile(f"{folder}/data", "<f4").reshape(shape)
encoding = {"dtype": packing["storedType"], "scale_factor": packing["scale"], "add_offset": packing["offset"],
            "_FillValue": packing["missing"][0], "chunks": variable["chunkShape"]}
times = []
for turn in range(7):
    start = time.perf_counter()
    dataset = xr.Dataset({"t2m": (dims, data)}, {dim: np.arange(length) for dim, length in zip(dims, shape)})
    dataset.to_zarr(f"{folder}/theirs-{turn}", encoding={"t2m": encoding})
    times.append(1000 * (time.perf_counter() - start))
print(statistics.median(times))
