// `build` writes the demo to www/dist, a static folder that works under any path.
// `serve` then serves it, on PORT or 8080, or on any free port if that is taken.

import { join } from "node:path";
import { root, run, say } from "./process.mjs";
import { serve } from "./serve.mjs";

run(process.execPath, ["scripts/build.mjs"]);
say("Building the demo");
// Imported late, because it needs the packages that the build installs.
const { buildDemo } = await import("../www/build.mjs");
const folder = join(root, "www", "dist");
await buildDemo(folder);

if (process.argv[2] === "serve") {
	const port = Number(process.env.PORT ?? 8080);
	const { url } = await serve(folder, { port }).catch(() => serve(folder));
	console.log(`The demo is at ${url}`);
} else {
	console.log("The demo is in www/dist");
}
