export { createDataset } from "./create.ts";
export { openDataset } from "./open.ts";
export { decodeTimes, encodeTimes } from "./times.ts";
export type * from "./types.ts";
