const MOST_KEPT = 64;
const LONGEST_KEY = 4096;

/** Remembers the results of a pure function for its last few keys, which must say all that it reads. */
export function memo<Result>(): (key: string, make: () => Result) => Result {
	const kept = new Map<string, Result>();
	return (key, make) => {
		if (kept.has(key)) return kept.get(key) as Result;
		if (kept.size === MOST_KEPT) kept.clear();
		const result = make();
		if (key.length <= LONGEST_KEY) kept.set(key, result);
		return result;
	};
}
