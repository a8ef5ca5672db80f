/** `copy`: a block of the target's codes at a time, filled from the source and then stored. */

import { allocating, elementCount, stridesOf } from "../base/arrays.ts";
import { isNumeric, isVariable, sizeOf } from "../base/data-types.ts";
import { CodecError, refuseInput } from "../base/errors.ts";
import { recycle } from "../base/recycle.ts";
import type { DataType } from "../base/types.ts";
import { type Cells, cellCount, copyCells, type Elements } from "../base/window.ts";
import { planBlock } from "../pipeline/blocks.ts";
import { encodeCells } from "../pipeline/encode.ts";
import { elementsOf, itemsOf } from "../pipeline/items.ts";
import { packsAlike } from "../pipeline/packing.ts";
import { callerWindow, countPieces, type Piece, piecesOf, wholeOf } from "../pipeline/pieces.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { strandOf } from "../pipeline/selection.ts";
import { freshCells, type Sink } from "../pipeline/sink.ts";
import { serviceOf } from "../pool/service.ts";
import { Call } from "./call.ts";
import { type Readable, readPieces } from "./read.ts";
import { StoredArray } from "./store.ts";
import { type WriteOptions, writeStrands } from "./write.ts";

export interface CopyOptions extends WriteOptions {
	/** The most bytes of the target's codes that are held at once. 256 MiB by default. */
	maxMemory?: number | undefined;
}

/** What a text of no fixed length counts for. */
const TEXT_BYTES = 64;

/** Takes a piece of the source to the target's codes. `codes` gives their place. */
type SinkMaker = (piece: Piece, codes: () => Cells) => Sink;

function sinkMaker({ from, dataType }: Readable, target: Pipeline): SinkMaker {
	const { storedType } = target.layout;
	if (from instanceof StoredArray && packsAlike(from.pipeline, target)) {
		const keepsCodes = isNumeric(dataType);
		return (_, cells) => ({ dataType: storedType, keepsCodes, tally: undefined, cells });
	}
	const kindOf = (type: string) =>
		isNumeric(type) ? "numbers" : type === "bool" ? "booleans" : "text";
	const [given, wanted] = [kindOf(dataType), kindOf(target.layout.dataType)];
	if (given !== wanted) {
		throw new CodecError(
			"unsupported_data_type",
			`the source holds ${given}, and the target ${wanted}`,
		);
	}
	return (piece, codes) => {
		let values: Cells;
		function cells(): Cells {
			values = freshCells(dataType, cellCount(codes().window));
			return values;
		}
		function filled(): void {
			if (isNumeric(dataType)) encodeCells(target, dataType as DataType, piece, values, codes());
			else {
				const data = elementsOf(itemsOf(values.data, dataType, true), storedType);
				copyCells({ ...values, data }, codes(), sizeOf(storedType));
			}
			recycle(values.data);
		}
		return { dataType, keepsCodes: false, tally: undefined, cells, filled };
	};
}

export async function copyArray(
	source: Readable,
	target: StoredArray,
	options: CopyOptions,
): Promise<void> {
	const { maxMemory = 256 * 2 ** 20, pool } = options;
	const { shape, chunkShape, shard, storedType } = target.pipeline.layout;
	if (typeof maxMemory !== "number" || !(maxMemory > 0))
		refuseInput("maxMemory must be a number of bytes");
	if (`${source.shape}` !== `${shape}`) {
		refuseInput(`the source has the shape [${source.shape}], and the target [${shape}]`);
	}
	if (!target.store.set) refuseInput("the array's store has no set method");
	const sinkOf = sinkMaker(source, target.pipeline);
	if (elementCount(shape) === 0) return;
	const size = isVariable(storedType) ? TEXT_BYTES : sizeOf(storedType);
	const objectShape = shard?.shape ?? chunkShape;
	const block = planBlock(shape, source.chunkShape, objectShape, Math.floor(maxMemory / size));
	if (!block) {
		const what = `one ${shard ? "shard" : "chunk"} of the target, [${objectShape}] of ${storedType}`;
		refuseInput(`a maxMemory of ${maxMemory} bytes does not hold ${what}`);
	}

	const total = countPieces(wholeOf(shape), chunkShape);
	const { concurrency } = new Call(options, total);
	// Small blocks go side by side, and share the requests in flight.
	const fitting = Math.floor(maxMemory / (size * block.cells));
	const lanes = Math.min(concurrency, fitting, countPieces(wholeOf(shape), block.shape));
	const call = new Call({ ...options, concurrency: lanes }, total);
	const failure = new AbortController();
	call.onFailure.add((error) => failure.abort(error));
	const inner = {
		signal: failure.signal,
		concurrency: Math.floor(concurrency / lanes),
	};
	const reader = {
		...source,
		cache: undefined,
		pool: serviceOf(pool, "invalid_input") ?? source.pool,
	};
	const spares: Elements[] = [];
	const room = () =>
		isVariable(storedType) ? new Array(block.cells) : new Uint8Array(size * block.cells);

	await call.drain(piecesOf(wholeOf(shape), block.shape), async ({ corner, strands: own }) => {
		const strands = own.map(({ count }, axis) =>
			strandOf(axis, count, { start: corner[axis] as number, step: 1 }),
		);
		const strides = stridesOf(strands.map(({ count }) => count));
		const data = spares.pop() ?? allocating(block.shape, room);
		const reading = new Call(inner, 0);
		await readPieces(reader, reading, strands, (piece) =>
			sinkOf(piece, () => {
				reading.check();
				return { data, window: callerWindow(piece, strides) };
			}),
		);
		const writing = { ...inner, pool, onProgress: () => call.finishChunks(1) };
		await writeStrands(target, strands, { values: data, valueType: "stored", strides }, writing);
		spares.push(data);
	});
	call.check();
}
