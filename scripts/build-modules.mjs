// A process of its own, so that the build has work for two cores throughout.

import { buildModules } from "./build-wasm.mjs";

buildModules();
