/** The values at the two ends of the colours: held from the first picture, typed, or refitted. */

import { useMemo, useRef } from "preact/hooks";
import type { Scalar } from "zarr-scale-offset";
import type { Field } from "../data/field.ts";
import { digitsBetween } from "../format.ts";
import { type Ends, fittedEnds, type Scale, sequentialScale } from "../map/colours.ts";
import type { Stage } from "../map/map.tsx";
import { valuesInView } from "../map/sampling.ts";
import type { Navigation, View } from "../view.ts";

function typed(text: string): Scalar | undefined {
	const number = Number(text.trim().replace(",", ".") || Number.NaN);
	if (!Number.isFinite(number)) return undefined;
	return Number.isSafeInteger(number) || !/^\s*-?\d+\s*$/.test(text) ? number : BigInt(text);
}

export function useScale(field: Field | undefined, { low, high, refit }: View): Scale | undefined {
	const held = useRef<Ends | undefined>(undefined);
	return useMemo(() => {
		if (field && (refit || !held.current)) held.current = fittedEnds(field.values) ?? held.current;
		const [least, most] = [typed(low) ?? held.current?.[0], typed(high) ?? held.current?.[1]];
		if (!field || !held.current || least === undefined || most === undefined) return undefined;
		return sequentialScale(least <= most ? [least, most] : held.current, field);
	}, [field, low, high, refit]);
}

interface Props extends Pick<Navigation, "view" | "adjust"> {
	stage: Stage;
	field: Field | undefined;
	scale: Scale | undefined;
}

export function ColourRange({ view, adjust, stage, field, scale }: Props) {
	const short = (end: Scalar, [low, high]: Ends) =>
		`${typeof end === "bigint" ? end : Number(end.toPrecision(digitsBetween(low, high)))}`;
	function fit() {
		const ends = field && fittedEnds(valuesInView(stage.grid, stage.viewport, field));
		if (ends) adjust({ low: short(ends[0], ends), high: short(ends[1], ends), refit: "" });
	}
	const [least, most] = [typed(view.low) ?? scale?.low, typed(view.high) ?? scale?.high];
	const isCrossed = least !== undefined && most !== undefined && least > most;
	const input = (end: "low" | "high", label: string) => (
		<input
			id={end}
			aria-label={label}
			aria-invalid={view[end] !== "" && (isCrossed || typed(view[end]) === undefined)}
			autocomplete="off"
			placeholder={scale && short(scale[end], [scale.low, scale.high])}
			value={view[end]}
			onInput={({ currentTarget }) => adjust({ [end]: currentTarget.value })}
		/>
	);
	return (
		<div class="colours">
			<h3>Colours</h3>
			<div class="row">
				{input("low", "Lowest colour's value")}
				{input("high", "Highest colour's value")}
				<button type="button" id="fit" onClick={fit}>
					Fit to view
				</button>
			</div>
			<label class="row check">
				<input
					id="lock"
					type="checkbox"
					checked={view.refit === ""}
					onChange={() => adjust(view.refit ? { refit: "" } : { refit: "1", low: "", high: "" })}
				/>
				Lock them from step to step
			</label>
		</div>
	);
}
