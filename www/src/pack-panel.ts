/** "Pack it": its controls, figures, maps and snippets. */

import { byId, create, formatBytes, formatNumber, setText } from "./dom.ts";
import { divergingScale, drawMap, type Scale } from "./map.ts";
import {
	type Control,
	compressedSize,
	type Extent,
	extentOf,
	type Packed,
	pack,
	SettingError,
} from "./pack.ts";
import { snippets } from "./snippets.ts";
import * as state from "./state.ts";
import type { Field } from "./variable.ts";

const STORED_TYPES = [
	...["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint4"],
	...["float16", "bfloat16", "float8_e4m3", "float8_e5m2", "float8_e3m4"],
];
const ROUNDINGS = [
	"nearest-even",
	"nearest-away",
	"towards-zero",
	"towards-positive",
	"towards-negative",
];
const CONTROLS: Record<Control, string[]> = {
	"stored-type": ["stored-type"],
	bound: ["bound"],
	rounding: ["rounding"],
	range: ["min", "max"],
};

const input = byId<HTMLInputElement>;
const numberIn = (id: string) => (input(id).value === "" ? undefined : input(id).valueAsNumber);

function snippet(title: string, code: string): HTMLElement {
	const button = create("button", { type: "button", ariaLabel: `Copy the ${title}` }, "Copy");
	const block = create("pre", { tabIndex: 0, role: "region", ariaLabel: title }, code);
	button.onclick = async () => {
		try {
			await navigator.clipboard.writeText(code);
			button.textContent = "Copied";
		} catch {
			// Pages served without TLS have no clipboard.
			getSelection()?.selectAllChildren(block);
			button.textContent = "Selected";
		}
	};
	return create(
		"div",
		{},
		create("div", { className: "row spread" }, create("h3", {}, title), button),
		block,
	);
}

function showError(error?: SettingError): void {
	for (const [control, ids] of Object.entries(CONTROLS)) {
		const isAtFault = control === error?.control;
		setText(`${control}-error`, isAtFault ? error.message : "");
		for (const id of ids) byId(id).ariaInvalid = `${isAtFault}`;
	}
	byId("packed").classList.toggle("stale", error !== undefined);
	byId("packed").inert = error !== undefined;
}

export class PackPanel {
	/** The latest packing, unless the settings are in error. */
	packed: Packed | undefined;
	readonly #extent: Extent;
	#compressedPlainSize: Promise<number> | undefined;

	constructor(
		readonly field: Field,
		readonly scale: Scale,
		onChange: () => void,
	) {
		for (const [id, names, chosen] of [
			["stored-type", STORED_TYPES, state.read("type")],
			["rounding", ROUNDINGS, state.read("rounding")],
		] as const) {
			byId(id).replaceChildren(
				...names.map((name) => new Option(name, name, false, name === chosen)),
			);
		}
		for (const id of ["bound", "min", "max"] as const) input(id).value = state.read(id);
		this.#extent = extentOf(field);
		const [min, max] = this.#extent;
		[input("min").placeholder, input("max").placeholder] = [
			formatNumber(min, 6),
			formatNumber(max, 6),
		];

		byId("pack-form").onsubmit = (event) => event.preventDefault();
		byId("pack-form").oninput = ({ target }) => {
			if (target === byId("stored-type")) input("bound").value = "";
			this.#update();
			const [type, bound, rounding, min, max] = Object.values(CONTROLS)
				.flat()
				.map((id) => input(id).value);
			state.write({ type, bound, rounding, min, max });
			onChange();
		};
		byId("pack").hidden = false;
		this.#update();
	}

	#update(): void {
		try {
			this.packed = pack(this.field, this.#extent, {
				storedType: input("stored-type").value,
				bound: numberIn("bound"),
				rounding: input("rounding").value,
				min: numberIn("min"),
				max: numberIn("max"),
			});
		} catch (error) {
			if (!(error instanceof SettingError)) throw error;
			this.packed = undefined;
			showError(error);
			return;
		}
		showError();
		this.#show(this.packed);
	}

	async #show(packed: Packed): Promise<void> {
		const { plan, codes, largestError } = packed;
		const { values, units } = this.field;
		input("stored-type").value = plan.storedType;
		setText("largest-error", `${formatNumber(largestError)} ${units}`);
		const isGuaranteed = input("rounding").value === "nearest-even";
		const guarantee = `guaranteed within ${formatNumber(plan.maxError)}`;
		setText("guarantee", isGuaranteed ? guarantee : "only nearest-even has a guarantee");
		setText("size-label", `Size as ${plan.storedType}`);
		setText("packed-size", formatBytes(codes.length));
		setText("plain-size", `${formatBytes(values.byteLength)} as ${plan.dataType}`);
		const isFlipped = input("flip").checked;
		drawMap(byId("result-map"), packed.result, this.scale, isFlipped);
		drawMap(byId("error-map"), packed.errors, divergingScale(largestError), isFlipped);
		byId("snippets").replaceChildren(...Object.entries(snippets(packed)).map((x) => snippet(...x)));

		this.#compressedPlainSize ??= compressedSize(new Uint8Array(values.buffer));
		const [after, before] = await Promise.all([compressedSize(codes), this.#compressedPlainSize]);
		if (packed !== this.packed) return;
		setText("packed-zstd", formatBytes(after));
		setText("plain-zstd", `${formatBytes(before)} as ${plan.dataType}`);
	}
}
