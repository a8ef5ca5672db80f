import { chromium } from "playwright-core";
import { BROWSERS, CHROMIUM_FLAGS } from "../../scripts/browsers.mjs";

const executablePath = BROWSERS.chromium.obtain();

/** The `skip` option of a test that needs Chromium. */
export const skip = !executablePath && BROWSERS.chromium.howToGet;

export const launch = () => chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
