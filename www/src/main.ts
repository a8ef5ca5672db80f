import { register } from "zarr-scale-offset";
import * as zarr from "zarrita";
import { byId } from "./dom.ts";
import { drawMap, sequentialScale } from "./map.ts";
import { startOpenPanel } from "./open-panel.ts";
import { PackPanel } from "./pack-panel.ts";
import { startRace } from "./race-panel.ts";
import * as state from "./state.ts";
import type { Field } from "./variable.ts";

const SETTLE_MS = 400;

function show(field: Field): void {
	const flip = byId<HTMLInputElement>("flip");
	flip.checked = state.read("flip") !== "";
	flip.onchange = () => {
		state.write({ flip: flip.checked ? "1" : "" });
		show(field);
	};
	const scale = sequentialScale(field);
	drawMap(byId("source-map"), field, scale, flip.checked);
	const panel: PackPanel = new PackPanel(field, scale, () => startRace(panel.packed, SETTLE_MS));
	byId("run-race").onclick = () => startRace(panel.packed, 0);
	startRace(panel.packed, SETTLE_MS);
}

register(zarr.registry);
startOpenPanel(show);
