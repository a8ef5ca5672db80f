/** The dataset's entry for workerd, where the core must be given its compiled module first. */

import "./workerd.js";

// @ts-expect-error The build puts the bundle of dataset/ beside this file.
export * from "./dataset.js";
