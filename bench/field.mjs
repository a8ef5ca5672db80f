// A field like a sea-surface temperature: a power-law spectrum, and a land mask.

export const LAND = -32768;

/** Numbers in [0, 1), the same on every run. */
export function seeded(state = 1) {
	return () => {
		state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
		return state / 2 ** 32;
	};
}

/**
 * Noise on ever finer lattices, each weaker by the same factor, interpolated and summed.
 * @type {(height: number, width: number, random: () => number) => Float32Array}
 */
function fractal(height, width, random) {
	const sum = new Float32Array(height * width);
	for (let cell = 256, weight = 1; cell >= 1; cell /= 2, weight *= 0.5) {
		const across = Math.ceil(width / cell) + 1;
		const lattice = new Float32Array((Math.ceil(height / cell) + 1) * across);
		for (let i = 0; i < lattice.length; i++) lattice[i] = weight * (random() - 0.5);
		for (let y = 0; y < height; y++) {
			const [row, down] = [Math.floor(y / cell) * across, (y % cell) / cell];
			for (let x = 0; x < width; x++) {
				const at = row + Math.floor(x / cell);
				const left = lattice[at] + down * (lattice[at + across] - lattice[at]);
				const right = lattice[at + 1] + down * (lattice[at + across + 1] - lattice[at + 1]);
				sum[y * width + x] += left + ((x % cell) / cell) * (right - left);
			}
		}
	}
	return sum;
}

/**
 * Hundredths of a degree, with about a quarter of it land. A third axis in front is time.
 * @param {number[]} shape
 */
export function codesOf(shape) {
	const [height, width] = shape.slice(-2);
	const random = seeded();
	const relief = fractal(height, width, random);
	const coast =
		relief
			.filter((_, i) => i % 61 === 0)
			.sort()
			.at(-Math.ceil(relief.length / 244)) ?? 0;
	const codes = new Int16Array(shape.reduce((a, b) => a * b));
	for (let start = 0; start < codes.length; start += relief.length) {
		const water = fractal(height, width, random);
		for (let i = 0; i < relief.length; i++) {
			codes[start + i] = relief[i] > coast ? LAND : Math.round(1500 + 2000 * water[i]);
		}
	}
	return codes;
}
