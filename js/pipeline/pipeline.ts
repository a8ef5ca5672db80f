/**
 * The one way between an array's values and its stored chunks. It does no I/O.
 *
 *     const pipeline = new Pipeline(layoutOf(document), others);
 *     await pipeline.decode(stored, [window], (codes) => pipeline.place(codes, window, sink));
 *
 * `plan.ts` says which objects and ranges a selection needs, and `pack.ts` makes their new bytes.
 */

import { elementCount } from "../base/arrays.ts";
import { type ElementType, isVariable, scalarOf, sizeOf, spell } from "../base/data-types.ts";
import { refuseInput } from "../base/errors.ts";
import type { CodecSpec } from "../base/types.ts";
import { type Elements, elementAt, repeated, touchedBlocks, type Window } from "../base/window.ts";
import type { OtherCodecs, Wanted } from "../codecs/codec.ts";
import type { CompressorSettings } from "../codecs/compressor.ts";
import { foreign, foreignCodecs } from "../codecs/foreign.ts";
import type { Absence, Blank, Layout } from "../metadata/types.ts";
import { ElementChain } from "../wasm/chain.ts";
import { convertCells } from "./convert.ts";
import { convertFrom, elementOf } from "./elements.ts";
import { placeValues, type Sink } from "./sink.ts";
import { decodeSteps, encodeSteps } from "./steps.ts";

/** A whole chunk's codes, or why it has none. */
export type Content = Elements | Absence;

export class Pipeline {
	readonly #chains = new Map<string, ElementChain>();
	readonly #blankCodes = new Map<Blank, Elements>();
	#fingerprint: string | undefined;

	constructor(
		readonly layout: Layout,
		readonly others: OtherCodecs,
	) {}

	/** The same for two pipelines that make the same codes of the same bytes. */
	get fingerprint(): string {
		const { chunkShape, storedType, steps, shard, isEmptyMissing } = this.layout;
		const index = shard && [shard.grid, shard.isIndexAtStart, shard.index];
		this.#fingerprint ??= JSON.stringify([chunkShape, storedType, steps, index, isEmptyMissing]);
		return this.#fingerprint;
	}

	/** The codecs that it cannot run: those in no registry that we know, and any of others in an index. */
	get missingCodecs(): CodecSpec[] {
		const { steps, shard } = this.layout;
		const missing = foreignCodecs(steps).filter(({ name }) => !this.others.current(name));
		return shard ? [...missing, ...foreignCodecs(shard.index.steps)] : missing;
	}

	/** Whether a step is known to take a codec from the registry, which a worker does not have. */
	get needsRegistry(): boolean {
		return this.layout.steps.some(({ codec, settings }) => {
			const { name } = Object(settings) as Partial<CompressorSettings>;
			return codec === foreign.name || (name !== undefined && this.others.isPreferred(name));
		});
	}

	/** The chain between values of the caller's type and the codes. */
	chain(callerType: ElementType = this.layout.dataType): ElementChain {
		const { dataType, elementCodecs, fill, hasFill } = this.layout;
		const chains = this.#chains;
		if (chains.size === 0) {
			// Always first, because a packed array whose fill value cannot be encoded is not valid.
			const fillValue = hasFill && elementCodecs.length > 0 ? fill.value : undefined;
			chains.set(dataType, new ElementChain(dataType, elementCodecs, fillValue));
		}
		const chain =
			chains.get(callerType) ??
			new ElementChain(callerType, [convertFrom(dataType), ...elementCodecs]);
		chains.set(callerType, chain);
		return chain;
	}

	#blankOf(absence: Absence): Blank {
		const { shard, fill } = this.layout;
		return absence === "omitted" && shard ? shard.omitted : fill;
	}

	/** The code that Python stores for a blank cell. It is shared, so only read it. */
	blankCode(absence: Absence): Elements {
		const blank = this.#blankOf(absence);
		const known = this.#blankCodes.get(blank);
		if (known) return known;
		const { position, dataType, value } = blank.given;
		const codecs = this.layout.elementCodecs.slice(position);
		const chain = codecs.length > 0 && new ElementChain(dataType, codecs);
		const code = chain ? spell(chain.scalar("encode", scalarOf(dataType, value))) : value;
		const element = elementOf(this.layout.storedType, code);
		this.#blankCodes.set(blank, element);
		return element;
	}

	/** Which bytes of a chunk's codes some windows look at. */
	wantedBy(windows: Window[]): Wanted {
		const size = sizeOf(this.layout.storedType);
		const length = size * elementCount(this.layout.chunkShape);
		return (blockLength) => touchedBlocks(windows, size, length, blockLength);
	}

	/**
	 * @param windows The cells that will be looked at, if not all. The others may hold anything.
	 * @param use Gets codes that it must not change, and that hold only until it returns.
	 */
	decode<Result>(
		stored: Uint8Array,
		windows: Window[] | undefined,
		use: (codes: Elements) => Result,
	) {
		const { steps, chunkShape, storedType } = this.layout;
		const [count, size] = [elementCount(chunkShape), sizeOf(storedType)];
		const wanted = windows && !isVariable(storedType) ? this.wantedBy(windows) : undefined;
		return decodeSteps(steps, stored, { others: this.others, wanted }, (codes) => {
			if (codes.length === count * size) return use(codes);
			refuseInput(
				`it has ${Math.floor(codes.length / size)} elements (${codes.length} bytes), but its shape ` +
					`needs ${count} (${count * size} bytes); it is truncated, or was written with other metadata`,
			);
		});
	}

	/** Unpacks a window of a chunk into a sink. */
	place(content: Content, window: Window, sink: Sink): void {
		const { dataType, storedType, elementCodecs } = this.layout;
		const { keepsCodes, tally } = sink;
		if (typeof content === "string") {
			const element = keepsCodes
				? this.blankCode(content)
				: elementOf(dataType, this.#blankOf(content).value);
			placeValues(repeated(element, window), keepsCodes ? sink.dataType : dataType, sink);
		} else if (keepsCodes || elementCodecs.length === 0) {
			placeValues({ data: content, window }, keepsCodes ? sink.dataType : storedType, sink);
		} else {
			const indexOf = (place: number) => elementAt(window, place);
			const conversion = { chain: this.chain(sink.dataType), tally, indexOf };
			convertCells({ data: content, window }, sink.cells(), { ...conversion, direction: "decode" });
			sink.filled?.();
		}
	}

	encode(codes: Uint8Array): Promise<Uint8Array> {
		return encodeSteps(this.layout.steps, codes, this.others);
	}
}
