/** "Open your own": choosing a store, a variable and a slice, and loading that window. */

import { byId, create, messageOf, setText } from "./dom.ts";
import { folderStore, httpStore, openSource, type Source } from "./source.ts";
import * as state from "./state.ts";
import { type Field, openVariable, type Variable, WINDOW } from "./variable.ts";

const SAMPLE = "precipitation.zarr";
const OTHER_ARRAY = { at: "", min: "", max: "", bound: "" };

let folder: File[] | undefined;
let source: Source | undefined;
let loading = new AbortController();

async function connect(signal: AbortSignal): Promise<Source> {
	if (folder) return openSource(...folderStore(folder));
	const address = state.read("url") || SAMPLE;
	const url = URL.canParse(address, location.href) ? new URL(address, location.href) : undefined;
	if (!url?.protocol.startsWith("http")) {
		throw new Error("The address must start with https:// or http://.");
	}
	// Only connecting is cancelled by this signal; later loads bring their own.
	const connection = new AbortController();
	const cancel = () => connection.abort();
	signal.addEventListener("abort", cancel);
	const opened = await openSource(httpStore(url, connection.signal));
	signal.removeEventListener("abort", cancel);
	return opened;
}

/** Shows the choice of variables, and returns the chosen one. */
function chooseVariable({ arrays }: Source): string {
	const path = state.read("variable") || arrays[0] || "";
	const list = byId<HTMLSelectElement>("variable");
	list.replaceChildren(...arrays.map((name) => new Option(name, name, false, name === path)));
	byId<HTMLInputElement>("variable-path").value = path;
	byId("variable-list").hidden = arrays.length < 2;
	byId("variable-entry").hidden = arrays.length > 0;
	if (!path) throw new Error("This group does not list its arrays. Enter the path of one.");
	return path;
}

/** Shows a control for each dimension that has a choice, and returns the position. */
function chooseSlice({ array }: Variable, reload: () => void): number[] {
	const asked = state.read("at").split(",").map(Number);
	const isMapped = (axis: number) => axis >= array.shape.length - 2;
	const lasts = array.shape.map((size, axis) => Math.max(0, size - (isMapped(axis) ? WINDOW : 1)));
	const at = lasts.map((last, axis) => Math.min(last, Math.max(0, Math.floor(asked[axis] || 0))));
	const focused = document.activeElement?.id;
	const controls = lasts.flatMap((last, axis) => {
		if (last === 0) return [];
		const input = create("input", {
			id: `at-${axis}`,
			type: "number",
			min: "0",
			max: `${last}`,
			value: `${at[axis]}`,
		});
		input.onchange = () => {
			state.write({ at: at.with(axis, Number(input.value)).join() });
			reload();
		};
		const name = array.dimensionNames?.[axis] ?? `Dimension ${axis}`;
		const range = isMapped(axis) ? `: ${WINDOW} of ${array.shape[axis]}, from` : ` (0 to ${last})`;
		return [create("label", {}, `${name}${range}`, input)];
	});
	byId("slice").replaceChildren(...controls);
	if (focused?.startsWith("at-")) byId(focused)?.focus();
	return at;
}

/** @param show Called with each window once it is loaded. */
export function startOpenPanel(show: (field: Field) => void): void {
	const progress = byId<HTMLProgressElement>("progress");
	const url = byId<HTMLInputElement>("url");

	async function load() {
		loading.abort();
		loading = new AbortController();
		const { signal } = loading;
		setText("open-error", "");
		progress.removeAttribute("value");
		byId("loading").hidden = false;
		try {
			const opened = source ?? (await connect(signal));
			signal.throwIfAborted();
			source = opened;
			const path = chooseVariable(source);
			const variable = await openVariable(source, path);
			signal.throwIfAborted();
			const field = await variable.load(chooseSlice(variable, load), signal, (share) => {
				if (!signal.aborted) progress.value = share;
			});
			signal.throwIfAborted();
			const { long_name, source: credit } = variable.array.attrs;
			setText("title", `${long_name ?? (path === "/" ? "Array" : path)}`);
			setText("explanation", variable.explanation);
			setText("credit", credit ? `Source: ${credit}` : "");
			show(field);
		} catch (error) {
			if (signal.aborted) return;
			setText("open-error", messageOf(error));
			if (byId("pack").hidden) setText("title", "Nothing is open");
		}
		byId("loading").hidden = true;
	}

	function reconnect(files?: File[]) {
		[folder, source] = [files, undefined];
		url.value = state.read("url");
		byId("variable-list").hidden = byId("variable-entry").hidden = true;
		byId("slice").replaceChildren();
		load();
	}

	function open(address: string, files?: File[]) {
		state.write({ url: address, variable: "", ...OTHER_ARRAY });
		reconnect(files);
	}

	byId("open-form").onsubmit = (event) => {
		event.preventDefault();
		open(url.value.trim());
	};
	byId("sample").onclick = () => open("");
	const picker = byId<HTMLInputElement>("folder");
	byId("choose-folder").onclick = () => picker.click();
	picker.onchange = () => {
		open("", [...(picker.files ?? [])]);
		picker.value = "";
	};
	for (const control of ["variable", "variable-path"].map(byId<HTMLInputElement>)) {
		control.onchange = () => {
			state.write({ variable: control.value, ...OTHER_ARRAY });
			load();
		};
	}
	byId("cancel").onclick = () => {
		loading.abort();
		byId("loading").hidden = true;
		setText("open-error", "Loading was cancelled.");
	};
	addEventListener("hashchange", () => reconnect());
	reconnect();
}
