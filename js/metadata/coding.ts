/** Divides a chunk's list of codecs into its order in memory, its element codecs, and its steps. */

import type { ElementType, OrderedType } from "../base/data-types.ts";
import type { CodecSpec } from "../base/types.ts";
import type { Codec } from "../codecs/codec.ts";
import { chainIn } from "../codecs/elementwise.ts";
import { foreign } from "../codecs/foreign.ts";
import { BYTES, TRANSPOSE } from "../codecs/names.ts";
import { isElementwise, rowNamed } from "../codecs/table.ts";
import { transposed } from "../codecs/transpose.ts";
import { Lowering } from "./lowering.ts";
import type { Coding } from "./types.ts";

/** Until a filter looks at neighbours, no codec cares where an element lies. */
export function splitOrder(list: CodecSpec[], rank: number) {
	let order = Array.from({ length: rank }, (_, axis) => axis);
	const codecs: CodecSpec[] = [];
	let isPlaced = false;
	for (const codec of list) {
		const row = rowNamed(codec.name);
		if (codec.name === TRANSPOSE && !isPlaced) order = transposed(order, codec);
		else codecs.push(codec);
		isPlaced ||= row?.kind === "array_to_array" && !row.isElementwise && row.name !== TRANSPOSE;
	}
	return { order, codecs };
}

const KINDS: unknown[] = ["array_to_array", "array_to_bytes", "bytes_to_bytes"];
const rankOfKind = ({ name }: CodecSpec) => KINDS.indexOf(rowNamed(name)?.kind);

export function codingOf(
	list: CodecSpec[],
	shape: number[],
	type: OrderedType,
	isV2: boolean,
): Coding {
	const { order, codecs } = splitOrder(list, shape.length);
	const isOurs = codecs.every(({ name }) => rowNamed(name));
	// zarrita runs a v3 list by kind, and so has written arrays whose list is in another order.
	if (isOurs && !isV2) codecs.sort((a, b) => rankOfKind(a) - rankOfKind(b));

	const lowering = new Lowering(
		type,
		order.map((axis) => shape[axis] as number),
		isV2,
	);
	const ownCount = isOurs ? codecs.length : codecs.findIndex((codec) => !isElementwise(codec));
	for (const codec of codecs.slice(0, ownCount)) lowering.add(rowNamed(codec.name) as Codec, codec);
	if (!isOurs) {
		const byteOrder = lowering.type.isBig
			? [{ name: BYTES, configuration: { endian: "big" } }]
			: [];
		lowering.add(foreign, { name: "", configuration: [...codecs.slice(ownCount), ...byteOrder] });
	}

	const steps = lowering.finish();
	// A first chain that takes the values as they are can run on just the selected cells.
	const first = chainIn(steps[0]);
	const chain = first?.dataType === type.dataType ? first : undefined;
	return {
		order,
		elementCodecs: chain?.codecs ?? [],
		storedType: (chain?.encodedType ?? type.dataType) as ElementType,
		steps: steps.slice(chain ? 1 : 0),
		storedLength: lowering.length,
		storedLimit: lowering.limit,
	};
}
