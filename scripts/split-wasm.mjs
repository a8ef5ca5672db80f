// Most pages never plan a packing, and a bundler cannot drop part of a binary. So the functions that
// only the planner calls go in a second module, which imports all else from the first.

/** @param {string} form */
const nameOf = (form) => /\$[\w$]+/.exec(form)?.[0] ?? "";

/** @param {string} form */
const calledBy = (form) => form.match(/(?<=\((call|ref\.func|func) )\$[\w$]+/g) ?? [];

/**
 * @param {string} text A module as wasm-dis prints it, with each field on a line of its own.
 * @param {string[]} exportsApart
 * @returns {[first: string, second: string]}
 */
export function splitModule(text, exportsApart) {
	const forms = text
		.trimEnd()
		.slice(0, -1)
		.split(/\n (?=\()/)
		.slice(1);
	/** @param {string} kind */
	const all = (kind) => forms.filter((form) => form.startsWith(`(${kind} `));
	const functions = new Map(all("func").map((form) => [nameOf(form), form]));
	/** @param {string[]} roots */
	function reachedFrom(roots) {
		const reached = new Set(roots);
		for (const name of reached)
			for (const next of calledBy(functions.get(name) ?? "")) reached.add(next);
		return reached;
	}

	const apart = all("export").filter((form) => exportsApart.includes(form.split('"')[1] ?? ""));
	const shared = reachedFrom([
		...all("export").flatMap((form) => (apart.includes(form) ? [] : calledBy(form))),
		...all("elem").flatMap((form) => form.split(" func ")[1]?.match(/\$[\w$]+/g) ?? []),
	]);
	const moved = [...reachedFrom(apart.flatMap(calledBy))].flatMap((name) =>
		shared.has(name) ? [] : (functions.get(name) ?? []),
	);

	const called = new Set(moved.flatMap(calledBy));
	const borrowed = [
		...all("import").map((form) => form.slice(form.indexOf("(func "), -1)),
		...[...functions.values()].flatMap((form) =>
			moved.includes(form) ? [] : `${form.split("\n")[0]})`,
		),
	].filter((head) => called.has(nameOf(head)));
	const globals = all("global").map((form) => form.replace(/ \(\w+\.const .*/, ")"));
	const imported = [...borrowed, ...all("memory"), ...all("table"), ...globals];

	const lent = imported.map(
		(head, index) => `(export "${index}" ${head.split(" ")[0]} ${nameOf(head)}))`,
	);
	const kept = forms.filter((form) => !moved.includes(form) && !apart.includes(form));
	const imports = imported.map((head, index) => `(import "core" "${index}" ${head})`);
	/** @param {string[]} fields */
	const module = (fields) => `(module\n${fields.join("\n")}\n)`;
	return [module([...kept, ...lent]), module([...all("type"), ...imports, ...apart, ...moved])];
}
