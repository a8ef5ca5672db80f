/** The view's state lives in the address bar, so that a view can be shared. */

type Key = "url" | "variable" | "at" | "flip" | "type" | "bound" | "rounding" | "min" | "max";

const current = () => new URLSearchParams(location.hash.slice(1));

export function read(key: Key): string {
	return current().get(key) ?? "";
}

/** An empty value removes its key. */
export function write(changes: Partial<Record<Key, string>>): void {
	const parameters = current();
	for (const [key, value] of Object.entries(changes)) {
		if (value) parameters.set(key, value);
		else parameters.delete(key);
	}
	history.replaceState(null, "", `#${parameters}`);
}
