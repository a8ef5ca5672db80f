import { expose } from "comlink";
import { pack } from "../pack/pack.ts";
import { race } from "../pack/race.ts";

const jobs = { pack, race };
export type Jobs = typeof jobs;
expose(jobs);
