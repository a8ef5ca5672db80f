// Finding or obtaining browsers, and loading a page in one without a driver.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { attempt, say, which } from "./process.mjs";
import { serve } from "./serve.mjs";
import { fromConda } from "./toolchain.mjs";

const isRoot = process.getuid?.() === 0;

export const CHROMIUM_FLAGS = [
	...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
	...["--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"],
	// Chromium refuses to start as root with its sandbox on.
	...(isRoot ? ["--no-sandbox"] : []),
];

/** Keeps a fresh Firefox profile from calling home. */
export const FIREFOX_PREFERENCES = {
	"network.proxy.type": 1,
	"network.proxy.http": "127.0.0.1",
	"network.proxy.http_port": 9,
	"network.proxy.ssl": "127.0.0.1",
	"network.proxy.ssl_port": 9,
	"network.captive-portal-service.enabled": false,
	"network.connectivity-service.enabled": false,
	"network.dns.disablePrefetch": true,
	"datareporting.policy.dataSubmissionEnabled": false,
	"dom.max_script_run_time": 0,
};

/**
 * Installs Debian packages, where that needs no password.
 * @param {string[]} packages
 */
function fromApt(...packages) {
	if (!isRoot || !which("apt-get")) return;
	say(`Installing ${packages.join(", ")} with apt-get`);
	const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
	attempt("apt-get", ["update", "-qq"], { env });
	attempt("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], { env });
}

/**
 * @param {() => string | undefined} find
 * @param {string[]} packages
 */
function finding(find, ...packages) {
	if (!find()) fromApt(...packages);
	return find();
}

/** @type {(name: string, program: string) => string | undefined} */
const application = (name, program) =>
	[`/Applications/${name}.app/Contents/MacOS/${program}`].find(existsSync);

function miniBrowser() {
	const folders = existsSync("/usr/lib") ? readdirSync("/usr/lib") : [];
	const paths = folders.map((folder) => `/usr/lib/${folder}/webkit2gtk-4.1/MiniBrowser`);
	return which("xvfb-run") && paths.find(existsSync);
}

/**
 * @typedef {object} Browser
 * @property {() => string | undefined} obtain The program's path, if it can be had.
 * @property {string} howToGet Shown otherwise.
 * @property {(path: string, profile: string, url: string) => string[]} command
 */

/** @type {Record<string, Browser>} */
export const BROWSERS = {
	chromium: {
		howToGet: "install Chromium or Chrome (Debian: apt-get install chromium)",
		obtain: () =>
			finding(
				() =>
					which("chromium", "google-chrome", "chromium-browser") ??
					application("Google Chrome", "Google Chrome"),
				"chromium",
			),
		command: (path, profile, url) => [path, ...CHROMIUM_FLAGS, `--user-data-dir=${profile}`, url],
	},
	firefox: {
		howToGet: "install Firefox (Debian: apt-get install firefox-esr), or micromamba",
		obtain() {
			const find = () => which("firefox", "firefox-esr") ?? application("Firefox", "firefox");
			const found = finding(find, "firefox-esr");
			const folder = found ? undefined : fromConda("firefox", "firefox");
			return folder ? join(folder, "FirefoxApp", "firefox") : found;
		},
		command(path, profile, url) {
			/** @param {[string, unknown]} entry */
			const line = (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});\n`;
			writeFileSync(
				join(profile, "user.js"),
				Object.entries(FIREFOX_PREFERENCES).map(line).join(""),
			);
			return [path, "--headless", "--no-remote", "--profile", profile, url];
		},
	},
	webkit: {
		howToGet: "on Debian, apt-get install webkit2gtk-driver xvfb xauth",
		obtain: () => finding(miniBrowser, "webkit2gtk-driver", "xvfb", "xauth"),
		command: (path, _, url) => ["xvfb-run", "--auto-servernum", path, url],
	},
};

export function obtainChromedriver() {
	return finding(() => which("chromedriver"), "chromium-driver");
}

/**
 * Opens a page in a fresh browser, and resolves to the JSON that it posts to the address in its
 * `report` query parameter.
 * @param {string} browser
 * @param {string} page
 */
export async function visit(browser, page, seconds = 90) {
	const profile = mkdtempSync(join(tmpdir(), "browser-"));
	const events = new EventEmitter();
	const reported = once(events, "report");
	/** @param {string} what */
	const giveUp = (what) =>
		events.listenerCount("error") && events.emit("error", new Error(`${browser} ${what}`));
	const listener = await serve(profile, {
		headers: { "Access-Control-Allow-Origin": "*" },
		async intercept(request, response) {
			if (request.method === "POST") events.emit("report", await json(request));
			return response.end();
		},
	});
	const url = new URL(page);
	url.searchParams.set("report", listener.url);
	const { command, obtain } = BROWSERS[browser];
	const [program, ...args] = command(obtain() ?? browser, profile, url.href);
	const child = spawn(program, args, { detached: true, stdio: "ignore" });
	const exited = once(child, "exit");
	child.on("exit", () => giveUp("exited before it reported"));
	const timer = setTimeout(giveUp, seconds * 1000, `reported nothing in ${seconds} s`);
	try {
		return (await reported)[0];
	} finally {
		clearTimeout(timer);
		listener.close();
		if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGTERM");
		await exited;
		rmSync(profile, { recursive: true, force: true, maxRetries: 20 });
	}
}
