/** Small helpers. Nothing on this page writes markup: text from a store only ever becomes text. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
	return document.getElementById(id) as T;
}

export function setText(id: string, text: string): void {
	byId(id).textContent = text;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	properties: Partial<HTMLElementTagNameMap[Tag]> = {},
	...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children);
	return element;
}

export function formatNumber(value: number, digits = 4): string {
	const size = Math.abs(value);
	const notation = size !== 0 && (size < 1e-4 || size >= 1e9) ? "scientific" : "standard";
	return value.toLocaleString("en", { maximumSignificantDigits: digits, notation });
}

export function formatBytes(bytes: number): string {
	return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

/** zarrita wraps a codec's error in one of its own, which says less. */
export function messageOf(error: unknown): string {
	if (!(error instanceof Error)) return String(error);
	return error.name === "CodecPipelineError" ? messageOf(error.cause) : error.message;
}
