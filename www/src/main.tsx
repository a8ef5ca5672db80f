import { render } from "preact";
import { register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { App } from "./app.tsx";

register(zarr.registry);
render(<App />, document.querySelector("main") as HTMLElement);
