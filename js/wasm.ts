/** The type of `zarr-scale-offset/wasm`, where a runtime imports it as a compiled module. */

declare const module: object;
export default module;
