// The entry for workerd, which forbids compiling bytes but imports compiled modules.
// It is copied into dist/ as it is, beside the two files that it imports.

import module from "./core.wasm";
import { init } from "./index.js";

// Given a module, `init` has finished by the time it returns.
init(module);

export * from "./index.js";
