/** @param {number[]} list */
export const median = (list) => list.toSorted((a, b) => a - b)[list.length >> 1];

/**
 * The median, over rounds, of each contender's mean time in nanoseconds per element.
 * @param {Record<string, (() => unknown) & { after?(): unknown } | undefined | false>} contenders
 * @param {number} elements
 * @param {number} rounds
 * @param {number} milliseconds How long each contender runs in a round.
 */
export async function race(contenders, elements, rounds, milliseconds) {
	const entries = Object.entries(contenders).flatMap(([name, run]) => (run ? [{ name, run }] : []));
	/** @type {number[][]} */
	const times = entries.map(() => []);
	const WARM_UP = 3;
	for (let round = -WARM_UP; round < rounds; round++) {
		for (let turn = 0; turn < entries.length; turn++) {
			// The first after a pause refaults the memory that was given back, so each goes first in turn.
			const position = (round + WARM_UP + turn) % entries.length;
			const { run } = entries[position];
			const start = performance.now();
			let runs = 0;
			do await run();
			while (++runs < 2 || performance.now() - start < milliseconds);
			if (round >= 0) times[position].push(((performance.now() - start) * 1e6) / runs / elements);
			await run.after?.();
		}
		// Lets a browser collect garbage between rounds, as it would between frames.
		await new Promise((resolve) => setTimeout(resolve));
	}
	return Object.fromEntries(entries.map(({ name }, position) => [name, median(times[position])]));
}
