/** Changes some values of a JSON document and not one other byte, so that nothing is respelled. */

/** A string's opening quote, or punctuation that bears on where a value lies. */
const MARKS = /["{}[\]]/g;

function endOfString(text: string, start: number): number {
	let end = start + 1;
	while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
	return end + 1;
}

/** @param lists New text for flat lists, by their path of keys as `JSON.stringify` spells that. */
export function replaceLists(bytes: Uint8Array, lists: Map<string, string>): Uint8Array {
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
		} else if (sign === "}" || sign === "]") path.pop();
		else {
			const list = sign === "[" && lists.get(JSON.stringify(path.map((key) => JSON.parse(key))));
			if (list)
				[result, copied] = [
					result + text.slice(copied, index) + list,
					text.indexOf("]", index) + 1,
				];
			path.push("0");
		}
	}
	return new TextEncoder().encode(result + text.slice(copied));
}
