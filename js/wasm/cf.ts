import { snapshot } from "../base/snapshot.ts";
import { unpackedByCf as unpacked } from "../generated/core.js";
import { readUnpacked, type Unpacked } from "./boundary.ts";
import { call } from "./engine.ts";

/** What the "cf" codec with this configuration decodes to, or undefined if it changes nothing. */
export function unpackedByCf(configuration: unknown): Unpacked | undefined {
	const tuple = call(() => unpacked(snapshot(configuration)));
	return tuple && readUnpacked(tuple);
}
