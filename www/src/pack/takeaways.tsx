/** What the user can take away: the packed store, and code that writes it. */

import { useState } from "preact/hooks";
import { type Packed, STORE_NAME } from "./pack.ts";
import { RARE_TYPES } from "./settings.ts";
import { snippetsFor, VALUES_FILE } from "./snippets.ts";

const ZIP_FILE = `${STORE_NAME}.zip`;

function save(name: string, bytes: ArrayBufferView) {
	const href = URL.createObjectURL(new Blob([bytes as BlobPart]));
	Object.assign(document.createElement("a"), { href, download: name }).click();
	URL.revokeObjectURL(href);
}

function Snippet({ title, code }: { title: string; code: string }) {
	const [done, setDone] = useState<{ code: string; verb: string }>();
	const id = `snippet-${title.toLowerCase()}`;
	async function copy() {
		try {
			await navigator.clipboard.writeText(code);
			setDone({ code, verb: "Copied" });
		} catch {
			// Pages served without TLS have no clipboard.
			getSelection()?.selectAllChildren(document.getElementById(id) as Node);
			setDone({ code, verb: "Selected" });
		}
	}
	return (
		<div class="stack snippet">
			<div class="row spread">
				<h3>{title}</h3>
				<button type="button" aria-label={`Copy the ${title}`} onClick={copy}>
					{done?.code === code ? done.verb : "Copy"}
				</button>
			</div>
			{/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
			<section id={id} class="code" tabIndex={0} aria-label={title}>
				<pre>{code}</pre>
			</section>
		</div>
	);
}

function readersOf({ plan: { attributes, storedType }, compressor }: Packed): string {
	if (RARE_TYPES.includes(storedType)) {
		return `This package reads it. xarray cannot, because zarr-python lacks ${storedType}.`;
	}
	const extras = [!attributes && "cast-value-rs", compressor === "pcodec" && "pcodec"].filter(
		Boolean,
	);
	const needs = extras.length > 0 ? `, with ${extras.join(" and ")} installed` : "";
	return `Unzip it, and xarray.open_zarr opens it, coordinates and all${needs}.`;
}

export function Takeaways({ packed }: { packed: Packed }) {
	return (
		<div class="stack">
			<div class="row wrap takeaway">
				<button
					type="button"
					id="download"
					class="primary"
					onClick={() => save(ZIP_FILE, packed.zip)}
				>
					Download the store
				</button>
				<p id="readers" class="note">
					{readersOf(packed)}
				</p>
			</div>
			<div class="row wrap takeaway">
				<button type="button" id="download-values" onClick={() => save(VALUES_FILE, packed.values)}>
					Download {VALUES_FILE}
				</button>
				<p class="note">
					The values before packing. Either program below writes the same values from them, in a
					dataset of its own.
				</p>
			</div>
			<div id="snippets" class="columns snippets">
				{Object.entries(snippetsFor(packed)).map(([title, code]) => (
					<Snippet key={title} title={title} code={code} />
				))}
			</div>
		</div>
	);
}
