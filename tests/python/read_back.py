"""Reads each store that round-trip.mjs wrote, and compares it with what JavaScript read."""

import sys
from pathlib import Path

import xarray
import zarr

stores = sorted(Path(sys.argv[1]).glob("*.zarr"))
failed = 0
for store in stores:
    if store.name.startswith("CF"):
        values = xarray.open_zarr(store, decode_times=False, consolidated=False, chunks=None)["v"].values
    else:
        values = zarr.open_array(store)[...]
    if values.astype(values.dtype.newbyteorder("<")).tobytes() != store.with_suffix(".bin").read_bytes():
        failed += 1
        print(f"{store.name}: Python reads other values")

print(f"{len(stores) - failed} passed, {failed} failed")
sys.exit(1 if failed or not stores else 0)
