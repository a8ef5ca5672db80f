/** Choosing a store. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { PassingButton } from "./passing-button.tsx";

interface FolderProps {
	id: string;
	label: string;
	onChoose(files: File[]): void;
}

export function FolderButton({ id, label, onChoose }: FolderProps) {
	const picker = useRef<HTMLInputElement>(null);
	return (
		<>
			<PassingButton id={id} onClick={() => picker.current?.click()}>
				{label}
			</PassingButton>
			<input
				ref={picker}
				type="file"
				hidden
				{...{ webkitdirectory: true }}
				onChange={({ currentTarget }) => {
					if (currentTarget.files?.length) onChoose([...currentTarget.files]);
					currentTarget.value = "";
				}}
			/>
		</>
	);
}

/** The text of an input that takes effect when it is submitted. It follows `submitted`. */
export function useDraft(submitted: string) {
	const [draft, setDraft] = useState(submitted);
	useLayoutEffect(() => setDraft(submitted), [submitted]);
	return [draft, setDraft] as const;
}

interface Props {
	url: string;
	folder: string;
	onOpen(url: string): void;
	onFolder(files: File[]): void;
}

export function OpenForm({ url, folder, onOpen, onFolder }: Props) {
	const [draft, setDraft] = useDraft(url);
	function open(address: string) {
		setDraft(address);
		onOpen(address);
	}
	return (
		<form
			onSubmit={(event) => {
				event.preventDefault();
				open(draft.trim());
			}}
		>
			<label for="url">Address of a store</label>
			<div class="row wrap">
				<div class="row address">
					<input
						id="url"
						inputMode="url"
						autocapitalize="none"
						spellcheck={false}
						placeholder="https://…/data.zarr"
						value={draft}
						onInput={({ currentTarget }) => setDraft(currentTarget.value)}
					/>
					<button type="submit" class="primary">
						Open
					</button>
				</div>
				<FolderButton
					id="choose-folder"
					label="Open a folder…"
					onChoose={(files) => {
						setDraft("");
						onFolder(files);
					}}
				/>
				<button type="button" id="sample" onClick={() => open("")}>
					Sample data
				</button>
			</div>
			<p id="origin" class="note">
				{folder
					? `Showing the folder “${folder}”, which never leaves this device.`
					: `${url ? "" : "Showing the sample. "}Zarr v2 or v3, packed or not. A folder never leaves this device.`}
			</p>
		</form>
	);
}
