import "zarr-scale-offset/worker";
