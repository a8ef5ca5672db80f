import { run } from "./process.mjs";
import { ensurePackages, ensureRustLinters } from "./toolchain.mjs";

ensurePackages();
ensureRustLinters();
run("cargo", ["fmt"]);
run("biome", ["check", "--write"]);
