/** The packing controls, each with the refusal that it can put right. */

import type { ComponentChildren } from "preact";
import type { Navigation } from "../view.ts";
import type { Outcome } from "./pack.ts";
import { type Control, type List, optionsFor, settingsOf } from "./settings.ts";

interface Props extends Pick<Navigation, "view" | "adjust"> {
	refusal: Outcome["refusal"];
}

const WORDS: Record<string, string> = {
	codecs: "Zarr codecs",
	cf: "CF attributes",
	precision: "Precision",
	size: "A small file",
};

export function PackForm({ view, adjust, refusal }: Props) {
	const settings = settingsOf(view);
	const hasBound = settings.bound !== "";
	const validity = (control: Control | List) => ({
		"aria-invalid": refusal?.control === control,
		"aria-describedby": `${control}-error`,
	});

	const field = (control: Control | List, id: string, label: string, input: ComponentChildren) => (
		<div>
			<label for={id}>{label}</label>
			{input}
			<p id={`${control}-error`} class="error" role="alert">
				{refusal?.control === control && refusal.message}
			</p>
		</div>
	);

	function list(name: List, label: string, isDisabled = false) {
		const isOverruled = name === "type" && hasBound;
		return field(
			name,
			name,
			label,
			<select
				id={name}
				{...validity(name)}
				disabled={isDisabled}
				value={isOverruled ? "" : settings[name]}
				onChange={({ currentTarget: { value } }) =>
					adjust({ [name]: value, ...(isOverruled && { bound: "" }) })
				}
			>
				{isOverruled && <option value="">Set by the bound</option>}
				{optionsFor(view)[name].map((option) => (
					<option key={option} value={option}>
						{WORDS[option] ?? option}
					</option>
				))}
			</select>,
		);
	}

	// Not `type="number"`, which reads a comma as the browser's language has it, or drops it.
	const number = (
		name: "bound" | "min" | "max",
		control: Control,
		placeholder: string,
		label?: string,
	) => (
		<input
			id={name}
			{...validity(control)}
			aria-label={label}
			inputMode={name === "bound" ? "decimal" : "text"}
			autocomplete="off"
			placeholder={placeholder}
			value={view[name]}
			onInput={({ currentTarget }) => adjust({ [name]: currentTarget.value })}
		/>
	);

	return (
		<div class="columns settings">
			{list("convention", "Write it with")}
			{list("type", "Stored type")}
			{field("bound", "bound", "Or an error bound", number("bound", "bound", "none"))}
			{list("prefer", "Within it, prefer", !hasBound)}
			{list("rounding", "Rounding", settings.convention === "cf")}
			{list("compressor", "Compressor")}
			{field(
				"range",
				"min",
				"Widen the range to",
				<div class="row">
					{number("min", "range", "least")}
					{number("max", "range", "most", "Top of the range")}
				</div>,
			)}
		</div>
	);
}
