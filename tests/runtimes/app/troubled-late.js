// As a bundler that splits a worker's code may start it.
setTimeout(() => import("zarr-scale-offset/worker"), 200);
