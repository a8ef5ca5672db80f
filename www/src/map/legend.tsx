import { digitsBetween, formatNumber, withUnits } from "../format.ts";
import type { Scale } from "./colours.ts";

interface Props {
	scale: Scale | undefined;
	units: string;
	hasMissing: boolean;
}

function Ramp({ scale: { low, high, colour, clipped }, units }: { scale: Scale; units: string }) {
	const digits = digitsBetween(low, high);
	const stops = Array.from({ length: 17 }, (_, i) => colour(low === high ? 0.5 : i / 16));
	return (
		<div class="scale">
			<span class="ramp" style={{ background: `linear-gradient(to right, ${stops})` }} />
			<span class="low">{`${clipped[0] ? "≤ " : ""}${formatNumber(low, digits)}`}</span>
			<span class="high">
				{withUnits(`${clipped[1] ? "≥ " : ""}${formatNumber(high, digits)}`, units)}
			</span>
		</div>
	);
}

export function Legend({ scale, units, hasMissing }: Props) {
	return (
		<div class="legend">
			{scale && <Ramp scale={scale} units={units} />}
			{hasMissing && (
				<div class="swatch">
					<span class="hatched" />
					missing
				</div>
			)}
		</div>
	);
}
