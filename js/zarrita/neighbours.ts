/** Neighbouring codecs of ours in one zarrita pipeline, fused into one pass. */

import { CodecError } from "../base/errors.ts";
import type { Chunk, CodecSpec } from "../base/types.ts";
import { CAST_VALUE, LEGACY, SCALE_OFFSET } from "../codecs/names.ts";
import { type CodecMeta, ElementCodec } from "./codecs.ts";
import { bigEndianFilter, rewrittenFilter } from "./rewritten-filter.ts";

export class Neighbours {
	codec!: ElementCodec;
	readonly #specs: CodecSpec[] = [];
	#awaitsFilterCast = false;
	#isAmbiguous = false;

	/** @param meta What the first of them was given. */
	constructor(readonly meta: CodecMeta) {}

	append(spec: CodecSpec, position: number, dataType: string): void {
		const codecs = this.meta.codecs ?? [];
		const filter = rewrittenFilter(codecs, position) ?? bigEndianFilter(this.meta, position);
		if (this.#awaitsFilterCast) {
			this.#specs.pop();
		} else if (filter) {
			this.#specs.push({ name: LEGACY, configuration: filter });
			this.#isAmbiguous ||= !filter.astype;
			if (filter.astype) this.#specs.push(undoFilterCast(filter.astype, dataType));
		} else {
			this.#specs.push(spec);
		}
		this.#awaitsFilterCast = Boolean(filter?.astype);
		this.codec = new ElementCodec(this.#specs, this.meta);
	}

	encode(chunk: Chunk): Chunk {
		if (this.#isAmbiguous) {
			throw new CodecError(
				"invalid_config",
				'scale_offset without a "bytes" codec cannot be told from a v2 fixedscaleoffset ' +
					'filter, which stores other values. For a v3 array add { name: "bytes" } to its ' +
					"codecs; for a v2 array open the store through withScaleOffset",
				{ codec: SCALE_OFFSET },
			);
		}
		return this.codec.encode(chunk);
	}
}

/**
 * The filter covers the cast that follows it. Until that cast proves to be ours and joins the
 * others, they must hand on the type that the cast expects.
 */
function undoFilterCast(astype: unknown, dataType: string): CodecSpec {
	if (astype === dataType && !/int8$/.test(dataType)) {
		throw new CodecError(
			"invalid_config",
			"this fixedscaleoffset filter changes the byte order, which zarrita loses; open the " +
				"store through withScaleOffset",
			{ codec: LEGACY },
		);
	}
	return { name: CAST_VALUE, configuration: { data_type: dataType } };
}
