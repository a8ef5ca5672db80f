// Most pages never plan a packing, and a bundler cannot drop part of a binary. So the functions that
// only some exports call go in modules of their own, which import all else from the core.

/** @param {string} form */
const nameOf = (form) => /\$[\w$]+/.exec(form)?.[0] ?? "";

/** @param {string} form */
const calledBy = (form) => form.match(/(?<=\((call|ref\.func|func) )\$[\w$]+/g) ?? [];

/**
 * @param {string} text A module as wasm-dis prints it, with each field on a line of its own.
 * @param {Record<string, string[]>} exportsByPart
 */
export function splitModule(text, exportsByPart) {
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

	/** @param {string[]} names */
	const exportsNamed = (names) =>
		all("export").filter((form) => names.includes(form.split('"')[1] ?? ""));
	const apart = exportsNamed(Object.values(exportsByPart).flat());
	const shared = reachedFrom([
		...all("export").flatMap((form) => (apart.includes(form) ? [] : calledBy(form))),
		...all("elem").flatMap((form) => form.split(" func ")[1]?.match(/\$[\w$]+/g) ?? []),
	]);
	/** @param {string[]} exports */
	const neededOnlyBy = (exports) =>
		[...reachedFrom(exports.flatMap(calledBy))].flatMap((name) =>
			shared.has(name) ? [] : (functions.get(name) ?? []),
		);
	const moved = neededOnlyBy(apart);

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
	const parts = Object.entries(exportsByPart).map(([part, names]) => {
		const own = exportsNamed(names);
		return [part, module([...all("type"), ...imports, ...own, ...neededOnlyBy(own)])];
	});
	return { core: module([...kept, ...lent]), parts };
}
