"""Reads each store that round-trip.mjs wrote, and compares it with what JavaScript read."""

import sys
from pathlib import Path

import tensorstore
import xarray
import zarr

stores = sorted(Path(sys.argv[1]).glob("*.zarr"))
failed = 0
for store in stores:
    if store.name.startswith("CF"):
        values = xarray.open_zarr(store, decode_times=False, consolidated=False, chunks=None)["v"].values
    else:
        values = zarr.open_array(store)[...]
    if store.name.startswith("standard"):
        spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(store)}}
        if tensorstore.open(spec).result().read().result().tobytes() != values.tobytes():
            failed += 1
            print(f"{store.name}: tensorstore reads other values")
    if values.astype(values.dtype.newbyteorder("<")).tobytes() != store.with_suffix(".bin").read_bytes():
        failed += 1
        print(f"{store.name}: Python reads other values")

print(f"{len(stores) - failed} passed, {failed} failed")
sys.exit(1 if failed or not stores else 0)
