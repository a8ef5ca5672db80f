/** From what a user types or pastes to the root of a store. */

import { Problem } from "../problem.ts";

export const METADATA_FILE = /\/(zarr\.json|\.z(array|attrs|group|metadata))$/;

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d)/i;
const IS_RELATIVE = /^(\.{0,2}\/|[^/]*\.zarr(\/|$))/;
const IS_PATH = /^"?(~|[a-z]:[\\/]|\\\\|\/(home|Users|Volumes|mnt|media|tmp|scratch)\/)/i;
const IS_LOCAL = /^(localhost|127\.[\d.]+|\[::1\])([:/]|$)/;

/** @param page The address of this page, on which a relative address is based. */
export function rootOf(address: string, page: string): URL {
	if (IS_PATH.test(address)) {
		throw new Problem(
			"A page cannot read a path on this device. Press “Open a folder…” and choose it.",
			{ isFinal: true },
		);
	}
	const isComplete = HAS_SCHEME.test(address) || IS_RELATIVE.test(address);
	const full = isComplete ? address : `${IS_LOCAL.test(address) ? "http" : "https"}://${address}`;
	if (!URL.canParse(full, page)) {
		throw new Problem(`"${address}" is not a web address.`, { isFinal: true });
	}
	const url = new URL(full, page);
	if (!/^https?:$/.test(url.protocol)) {
		const advice = "For a bucket, give its web address. For files on this device, open a folder.";
		throw new Problem(`The address must start with https:// or http://. ${advice}`, {
			isFinal: true,
		});
	}
	if (page.startsWith("https:") && url.protocol === "http:" && !IS_LOCAL.test(url.host)) {
		const message = "A page served by https:// may not read from http://. Try it with https://.";
		throw new Problem(message, { isFinal: true });
	}
	const [, other] = /\.(nc4?|h5|hdf5?|grib2?|grb2?|zip)\/*$/i.exec(url.pathname) ?? [];
	if (other) {
		const step = /zip/i.test(other) ? "Download and unzip it" : "Convert it with xarray's to_zarr";
		throw new Problem(
			`That is a .${other} file, not a Zarr folder. ${step}, and open the folder.`,
			{ isFinal: true },
		);
	}
	url.pathname = url.pathname.replace(METADATA_FILE, "").replace(/\/*$/, "/");
	url.hash = "";
	return url;
}
