/** The entry for workerd, which forbids compiling bytes but imports compiled modules. */

// @ts-expect-error The build puts the binary beside this file, and workerd imports it as a module.
import module from "./core.wasm";
import { init } from "./index.js";

// Given a module, `init` has finished by the time it returns.
init(module);

export * from "./index.js";
