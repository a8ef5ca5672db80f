/** Changes some values of a JSON document and not one other byte, so that nothing is respelled. */

/** A string's opening quote, or punctuation that bears on where a value lies. */
const MARKS = /["{}[\]]/g;

function endOfString(text: string, start: number): number {
	let end = start + 1;
	while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
	return end + 1;
}

/**
 * Replaces flat lists, and adds members to objects.
 *
 * @param changes By path of keys, as `JSON.stringify` spells that: a new list, or `"key": value` pairs.
 */
export function edited(bytes: Uint8Array, changes: Map<string, string>): Uint8Array {
	const text = new TextDecoder().decode(bytes);
	const marks = new RegExp(MARKS);
	/** For each object or list that is open, the last string in it. Before a value, that is its key. */
	const path: string[] = [];
	let [result, copied] = ["", 0];
	for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
		const { 0: sign, index } = mark;
		if (sign === '"') {
			marks.lastIndex = endOfString(text, index);
			path[path.length - 1] = text.slice(index, marks.lastIndex);
			continue;
		}
		if (sign === "}" || sign === "]") {
			path.pop();
			continue;
		}
		const change = changes.get(JSON.stringify(path.map((key) => JSON.parse(key))));
		path.push("0");
		if (!change) continue;
		const comma = /^\{\s*\}/.test(text.slice(index)) ? "" : ",";
		result += text.slice(copied, index) + (sign === "[" ? change : `{${change}${comma}`);
		copied = sign === "[" ? text.indexOf("]", index) + 1 : index + 1;
	}
	return new TextEncoder().encode(result + text.slice(copied));
}
