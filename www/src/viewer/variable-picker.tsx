/** Choosing an array: from a list, or by its path where the store has no list. */

import type { Source } from "../data/source.ts";
import { useDraft } from "./open-form.tsx";

interface Props {
	source: Source | undefined;
	path: string | undefined;
	onChoose(path: string): void;
}

function PathEntry({ path = "", onChoose }: Omit<Props, "source">) {
	const [draft, setDraft] = useDraft(path.slice(1));
	return (
		<form
			onSubmit={(event) => {
				event.preventDefault();
				onChoose(draft.trim());
			}}
		>
			<label for="variable-path">Path of an array</label>
			<div class="row">
				<input
					id="variable-path"
					autocapitalize="none"
					spellcheck={false}
					value={draft}
					onInput={({ currentTarget }) => setDraft(currentTarget.value)}
				/>
				<button type="submit">Show</button>
			</div>
		</form>
	);
}

export function VariablePicker({ source, path, onChoose }: Props) {
	if (source?.entries.length === 0) return <PathEntry path={path} onChoose={onChoose} />;
	const listed = source?.entries ?? [];
	const isUnlisted = source && path && !listed.some((entry) => entry.path === path);
	const entries = isUnlisted ? [...listed, { path, isMap: false }] : listed;
	const options = (isMap: boolean) =>
		entries
			.filter((entry) => entry.isMap === isMap)
			.map(({ path }) => (
				<option key={path} value={path}>
					{path.slice(1) || "(the only array)"}
				</option>
			));
	return (
		<div>
			<label for="variable">Variable</label>
			<select
				id="variable"
				disabled={!source}
				value={path}
				onChange={({ currentTarget }) => onChoose(currentTarget.value)}
			>
				{options(true)}
				{options(false).length > 0 && (
					<optgroup label="Coordinates and others">{options(false)}</optgroup>
				)}
			</select>
		</div>
	);
}
