"""Runs the Python snippet in each folder given, and prints what xarray reads from its download."""

import contextlib
import json
import runpy
import sys
import zipfile

import numpy as np
import xarray as xr


def visit(folder):
    with contextlib.chdir(f"{folder}/python"):
        runpy.run_path("snippet.py")
    zipfile.ZipFile(f"{folder}/packed.zarr.zip").extractall(f"{folder}/download")
    try:
        dataset = xr.open_zarr(f"{folder}/download", chunks=None)
    except ValueError as error:
        return {"refusal": str(error)}
    (array,) = dataset.data_vars.values()
    array.values.astype("<f8").tofile(f"{folder}/xarray.bin")
    coordinates = {name: np.ravel(array[name]).astype(str).tolist() for name in array.dims}
    return {"name": array.name, "units": array.units, "coordinates": coordinates}


print(json.dumps([visit(folder) for folder in sys.argv[1:]]))
