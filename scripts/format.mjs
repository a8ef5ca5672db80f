import { run } from "./process.mjs";
import { ensurePackages, ensureRustLinters, MANIFESTS } from "./toolchain.mjs";

ensurePackages();
ensureRustLinters();
for (const manifest of MANIFESTS) run("cargo", ["fmt", "--all", "--manifest-path", manifest]);
run("biome", ["check", "--write"]);
