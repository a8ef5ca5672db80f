// A compressor with random settings, and data of a random type, length and texture.

const TYPES = [Uint8Array, Int16Array, Int32Array, Float32Array, Float64Array];

export function randomCompression(random) {
	const below = (limit) => Math.floor(random() * limit);
	const pick = (...choices) => choices[below(choices.length)];
	const Type = pick(...TYPES);
	const length = 1 + below(pick(8, 300, 5000, 5000, 150_000));
	let level = 0;
	const next = pick(
		() => 0,
		() => below(2 ** 31),
		() => (level += below(7) - 3),
		(_, at) => at % 37,
		() => (random() < 0.95 ? 0 : below(200)),
	);
	const blosc = {
		cname: pick("lz4", "zlib", "zstd"),
		clevel: below(length > 5000 ? 7 : 10),
		shuffle: pick("noshuffle", "shuffle", "bitshuffle"),
		typesize: pick(Type.BYTES_PER_ELEMENT, Type.BYTES_PER_ELEMENT, 1 + below(20)),
		blocksize: pick(0, 0, 1 + below(5000)),
	};
	const [name, configuration] = pick(
		["blosc", blosc],
		["blosc", blosc],
		["blosc", blosc],
		["zstd", { level: below(length > 5000 ? 14 : 28) - 5, checksum: random() < 0.5 }],
		["numcodecs.lz4", { acceleration: 1 }],
		["numcodecs.zlib", { level: below(10) }],
		["gzip", { level: below(10) }],
	);
	return { data: new Type(length).map(next), codec: { name, configuration } };
}
