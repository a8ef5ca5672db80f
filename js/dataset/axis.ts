/** A coordinate's values, and the labels that they stand for. */

import type { NumericArray, Scalar } from "../base/types.ts";
import type { Items } from "../pipeline/items.ts";
import { readSelection, refuseInput, select, typeOfArray } from "./core.ts";
import type { Member } from "./member.ts";
import { NOT_A_TIME, type TimeScale, timeScaleOf } from "./times.ts";
import { periodOfLabel } from "./timestamps.ts";
import type { Labels } from "./types.ts";
import { heldAs, isNumber } from "./values.ts";

/** What labels are compared as. A time is its instant. */
export type Key = Scalar | string | boolean;

/** 1 if the values rise, -1 if they fall, and 0 if they have repeats, gaps or no order. */
export function directionOf(values: NumericArray | Items): number {
	const { length } = values;
	const [first, last] = [values[0] as Key, values[length - 1] as Key];
	if (first === NOT_A_TIME || last === NOT_A_TIME || Number.isNaN(first)) return 0;
	const sign = length < 2 || first < last ? 1 : -1;
	if (values instanceof BigInt64Array) {
		// By halves, since making a bigint of each would take longer than reading them did.
		const words = new Int32Array(values.buffer, values.byteOffset, 2 * length);
		for (let at = 2; at < words.length; at += 2) {
			const high = (words[at + 1] as number) - (words[at - 1] as number);
			if (sign * (high || ((words[at] as number) >>> 0) - ((words[at - 2] as number) >>> 0)) <= 0)
				return 0;
		}
		return sign;
	}
	for (let at = 1; at < length; at++) {
		const [before, next] = [values[at - 1] as Key, values[at] as Key];
		if (!(sign > 0 ? before < next : before > next)) return 0;
	}
	return sign;
}

export class Axis {
	readonly name: string;
	readonly time: TimeScale | undefined;
	/** Why its units, which claim to be a time, were not understood. */
	readonly #notTime: string | undefined;
	readonly isLongitude: boolean;
	readonly dataType: string;
	#direction: number | undefined;

	constructor(
		{ entry, variable: { attrs, dataType } }: Member,
		readonly values: NumericArray | Items,
	) {
		this.name = entry.name;
		this.dataType = Array.isArray(values) ? dataType : typeOfArray(values);
		const scale = Array.isArray(values) ? undefined : timeScaleOf(attrs);
		if (typeof scale === "string") this.#notTime = scale;
		else this.time = scale;
		const isEast = /^degrees?[_ ]?(east|e)$/i.test(`${attrs.units}`.trim());
		this.isLongitude = !Array.isArray(values) && (isEast || attrs.standard_name === "longitude");
	}

	get length(): number {
		return this.values.length;
	}

	get direction(): number {
		this.#direction ??= directionOf(this.values);
		return this.#direction;
	}

	/** Null for NaT. */
	keyAt(index: number): Key | null {
		const value = this.values[index] as Key;
		return this.time ? this.time.instantOf(value as Scalar) : value;
	}

	/** The least and the greatest key that a label stands for, in the coordinate's type. */
	keysOf(label: unknown): [least: Key, greatest: Key] {
		const { name, time, dataType } = this;
		if (time) {
			const { start, end } = periodOfLabel(label, time.calendar);
			if (!dataType.startsWith("float")) return [start, end - 1n];
			const held = time.instantOf(heldAs(dataType, time.valueAt(start))) as bigint;
			// A float that is coarser than a second would take in its neighbours' times.
			const least = Math.abs(Number(held - start)) < 5e8 ? held : start;
			return [least, least < end ? end - 1n : least];
		}
		if (dataType === "string" || dataType === "bool") {
			if (typeof label === (dataType === "bool" ? "boolean" : dataType))
				return [label as Key, label as Key];
			refuseInput(
				`${name} holds ${dataType === "bool" ? "booleans" : "text"}, and ${String(label)} is none`,
			);
		}
		if (!isNumber(label) || Number.isNaN(label)) {
			refuseInput(
				`${name} holds numbers, and ${String(label)} is none${this.#notTime ? `; it is no time, since ${this.#notTime}` : ""}`,
			);
		}
		return [heldAs(dataType, label), heldAs(dataType, label)];
	}

	labelsAt(indices: ArrayLike<number>): Labels {
		const { values, time } = this;
		if (time) return Array.from(indices, (index) => time.spell(values[index] as Scalar));
		if (Array.isArray(values)) return Array.from(indices, (index) => values[index] as string);
		const labels = new (values.constructor as Float64ArrayConstructor)(indices.length);
		for (let at = 0; at < labels.length; at++) labels[at] = values[indices[at] as number] as number;
		return labels;
	}

	/** A label for a message. A float32 gets the fewest digits that name it. */
	shownAt(index: number): string {
		const label = this.labelsAt([index])[0];
		if (this.dataType !== "float32" || this.time) return `${label}`;
		const spellings = [6, 7, 8, 9].map((digits) => Number((label as number).toPrecision(digits)));
		return `${spellings.find((each) => Math.fround(each) === label) ?? label}`;
	}
}

export async function loadAxis(member: Member): Promise<Axis> {
	const masks = member.timeMasks;
	const dataType = masks
		? "stored"
		: member.variable.dataType === "float16"
			? "float32"
			: undefined;
	const all = select(member.entry.shape, null);
	const { data } = await readSelection(member.open(), all, { cache: false, dataType });
	if (!masks) return new Axis(member, data as NumericArray);
	return new Axis(
		member,
		(data as BigInt64Array).map((code) => (masks.includes(code) ? NOT_A_TIME : code)),
	);
}
