/** The blocks in which one grid of chunks is copied to another. */

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

interface Choice {
	shape: number[];
	cells: number;
	/** The source chunks that all the blocks together touch. */
	reads: number;
}

/** Drops each choice for which a smaller one reads no more. */
function worthwhile(choices: Choice[]): Choice[] {
	let fewest = Infinity;
	return choices
		.sort((a, b) => a.cells - b.cells || a.reads - b.reads)
		.filter(({ reads }) => {
			const isBetter = reads < fewest;
			fewest = Math.min(fewest, reads);
			return isBetter;
		});
}

function choicesAlong(length: number, source: number, target: number, most: number): Choice[] {
	const choices: Choice[] = [];
	for (let side = target, fewest = Infinity; Math.min(side, length) <= most; side += target) {
		// A source chunk is read again for each edge of a block that passes through it.
		const edges = Math.ceil(length / side) - 1;
		const cuts = edges - Math.floor(edges / (source / gcd(source, side)));
		const cells = Math.min(side, length);
		if (cuts < fewest)
			choices.push({ shape: [side], cells, reads: Math.ceil(length / source) + cuts });
		fewest = Math.min(fewest, cuts);
		if (cuts === 0) break;
	}
	return choices;
}

/**
 * The smallest block of whole target objects, of at most `most` cells inside the array, for which
 * the fewest source chunks are read. Undefined if one object is more than that.
 */
export function planBlock(shape: number[], source: number[], target: number[], most: number) {
	let best: Choice[] = most >= 1 ? [{ shape: [], cells: 1, reads: 1 }] : [];
	for (const [axis, length] of shape.entries()) {
		const along = choicesAlong(length, source[axis] as number, target[axis] as number, most);
		const joined = best.flatMap((before) =>
			along.map((next) => ({
				shape: [...before.shape, ...next.shape],
				cells: before.cells * next.cells,
				reads: before.reads * next.reads,
			})),
		);
		best = worthwhile(joined.filter(({ cells }) => cells <= most));
	}
	return best.at(-1);
}
