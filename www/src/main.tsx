import { render } from "preact";
import { register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { App } from "./app.tsx";

// For the compressors that only zarrita has, such as blosclz.
register(zarr.registry);
render(<App />, document.querySelector("main") as HTMLElement);
