// Running other programs, and telling the user about it.

import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Progress goes to stderr, because `npm pack` reports on stdout. */
export function say(message) {
	console.error(`» ${message}`);
}

/** The full path of the first of `names` that is on PATH. */
export function which(...names) {
	const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
	for (const name of names) {
		for (const folder of process.env.PATH.split(delimiter)) {
			for (const path of endings.map((ending) => join(folder, name + ending))) {
				try {
					accessSync(path, constants.X_OK);
					return path;
				} catch {
					// Not in this folder.
				}
			}
		}
	}
	return undefined;
}

export function prependToPath(folder) {
	process.env.PATH = folder + delimiter + process.env.PATH;
}

/** Runs a program, showing its output, and says whether it succeeded. */
export function attempt(program, args, options = {}) {
	return spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

export function run(program, args, options) {
	if (!attempt(program, args, options)) fail(`${program} ${args.join(" ")} failed`);
}

/** What a program prints, or undefined if it is missing or fails. */
export function output(program, ...args) {
	const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
	return status === 0 ? stdout.trim() : undefined;
}

export function fail(message) {
	console.error(`\n${message}`);
	process.exit(1);
}
