/** What a list of codecs does to a chunk: its order in memory, its codes, and their stages. */

import { elementCount } from "../base/arrays.ts";
import type { Elements } from "../base/data-types.ts";
import { CodecError } from "../base/errors.ts";
import { BYTES, shortName, TRANSPOSE } from "../names.ts";
import type { CodecSpec } from "../wasm/chain.ts";
import { settingsOf } from "./codec-list.ts";
import { isOwnCodec, isTyped, Lowering } from "./lower.ts";
import type { Layout } from "./types.ts";

export type Pipeline = Pick<
	Layout,
	"order" | "elementCodecs" | "storedType" | "stages" | "foreign"
> & {
	/** The size of a stored chunk, where that is fixed. */
	storedLength: number | undefined;
};

export function isElementCodec(codec: CodecSpec): boolean {
	return isTyped(codec) && shortName(codec.name) !== "delta";
}

function transposed(order: number[], codec: CodecSpec): number[] {
	const given = settingsOf(codec).order ?? "C";
	if (given === "C") return order;
	if (given === "F") return order.toReversed();
	const axes = Array.isArray(given) && given.length === order.length ? given : [];
	if (order.every((axis) => axes.includes(axis))) return axes.map((at) => order[at] as number);
	const message = `${TRANSPOSE}: order must name each of the ${order.length} axes once`;
	throw new CodecError("invalid_config", message, { codec: TRANSPOSE });
}

/** Element codecs do not care where an element lies, so all transpositions can be done as one. */
export function orderOf(codecs: CodecSpec[], rank: number): number[] {
	let order = Array.from({ length: rank }, (_, axis) => axis);
	let isDifferenced = false;
	for (const codec of codecs) {
		isDifferenced ||= shortName(codec.name) === "delta";
		if (codec.name !== TRANSPOSE) continue;
		const before = order;
		order = transposed(order, codec);
		if (isDifferenced && String(order) !== String(before)) {
			throw new CodecError(
				"invalid_config",
				`delta comes before ${TRANSPOSE}, which zarr-python and zarrita read differently. If ` +
					`zarrita wrote the array, put ${TRANSPOSE} first in its codecs`,
				{ codec: TRANSPOSE },
			);
		}
	}
	return order;
}

/** zarrita runs a v3 list by kind, and so has written arrays whose list is in another order. */
function byKind(codecs: CodecSpec[]): CodecSpec[] {
	const rank = (codec: CodecSpec) => (isTyped(codec) ? 0 : codec.name === BYTES ? 1 : 2);
	return codecs.toSorted((a, b) => rank(a) - rank(b));
}

export function pipelineOf(
	list: CodecSpec[],
	chunkShape: number[],
	elements: Elements,
	isV2: boolean,
): Pipeline {
	const order = orderOf(list, chunkShape.length);
	const listed = list.filter(({ name }) => name !== TRANSPOSE);
	const isOurs = listed.every(isOwnCodec);
	const codecs = isV2 || !isOurs ? listed : byKind(listed);
	const lowering = new Lowering(elements, elementCount(chunkShape), isV2);

	// The element codecs are those that make up the first stage, if it takes the values as they are.
	let [elementCodecs, codes] = [[] as CodecSpec[], elements];
	for (const codec of codecs) {
		if (!isOurs && !isElementCodec(codec)) break;
		lowering.add(codec);
		const [first, second] = lowering.stages;
		if (first?.kind === "elements" && first.dataType === elements.dataType && !second) {
			if (isElementCodec(codec)) [elementCodecs, codes] = [first.codecs, lowering.elements];
		}
	}
	const common = { order, elementCodecs, storedType: codes.dataType };
	if (isOurs) {
		const stages = lowering.finish().slice(elementCodecs.length > 0 ? 1 : 0);
		return { ...common, stages, storedLength: lowering.length };
	}
	const foreign = codecs.slice(elementCodecs.length);
	if (codes.isBig) foreign.push({ name: BYTES, configuration: { endian: "big" } });
	return { ...common, stages: [], foreign, storedLength: undefined };
}
