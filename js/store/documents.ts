/** Decides what each metadata document needs, and remembers the arrays that cannot be read. */

import { isRecord } from "../core/snapshot.ts";
import { CodecError } from "../errors.ts";
import type { Scalar } from "../types.ts";
import { correctV2Array, isNumericV2 } from "./array-v2.ts";
import { correctV3Array } from "./array-v3.ts";
import { type CfOptions, cfAttributeNames } from "./cf.ts";
import { type JsonObject, parseDocument, toText } from "./json.ts";
import { omittedValue } from "./omitted-chunks.ts";
import { markCorrected } from "./write-guard.ts";

export const METADATA_KEY = /(^|\/)(zarr\.json|\.zarray|\.zattrs|\.zgroup|\.?zmetadata)$/;

/** Splits a key into its folder, with the final slash, and its file name. */
export function splitKey(key: string): [folder: string, file: string] {
	const end = key.lastIndexOf("/") + 1;
	return [key.slice(0, end), key.slice(end)];
}

/** Hosts of single-page apps answer a missing key with a page. zarrita then tries another format. */
function isWebPage(bytes: Uint8Array): boolean {
	return /^\s*<!doctype html/i.test(new TextDecoder().decode(bytes.subarray(0, 64)));
}

function naming(folder: string, error: unknown): CodecError {
	const array = `array "${folder.replace(/(?<=.)\/$/, "")}"`;
	if (error instanceof CodecError) {
		return new CodecError(error.code, `${array}: ${error.message}`, error);
	}
	return new CodecError("invalid_config", `${array} has malformed metadata`, { cause: error });
}

export class Documents {
	/** Arrays that consolidated metadata describes wrongly, by folder. */
	readonly #broken = new Map<string, CodecError>();
	/** What omitted inner chunks hold where that is not the fill value, by folder. */
	readonly omittedValues = new Map<string, Scalar>();

	constructor(
		readonly cf: CfOptions | undefined,
		readonly mayBeRounded: boolean,
	) {}

	/** A bad array must not stop its group from opening, so it fails when its chunks are touched. */
	checkChunk(key: string): void {
		if (this.#broken.size === 0) return;
		for (let end = key.indexOf("/"); end >= 0; end = key.indexOf("/", end + 1)) {
			const error = this.#broken.get(key.slice(0, end + 1));
			if (error) throw error;
		}
	}

	forget(folder: string): void {
		this.#broken.delete(folder);
		this.omittedValues.delete(folder);
	}

	/**
	 * Returns the corrected document, or `bytes` itself if it needs nothing.
	 *
	 * @param readSibling Fetches the other of `.zarray` and `.zattrs`.
	 */
	async correct(
		key: string,
		bytes: Uint8Array,
		readSibling: (key: string) => Promise<Uint8Array | undefined>,
	): Promise<Uint8Array> {
		if (isWebPage(bytes)) return bytes;
		const [folder, file] = splitKey(key);
		const { cf } = this;
		const { value, hadBareWords } = parseDocument(key, bytes, this.mayBeRounded);
		if (!isRecord(value)) throw new CodecError("invalid_config", `${key} is not a JSON object`);
		const sibling = async (name: string) => {
			const found = await readSibling(folder + name);
			return found && parseDocument(folder + name, found, this.mayBeRounded).value;
		};

		let edit = () => {};
		if (file === ".zarray") {
			const attributes = cf && isNumericV2(value) ? await sibling(".zattrs") : undefined;
			edit = () => this.#array(folder, value, () => correctV2Array(value, attributes, cf));
		} else if (file === ".zattrs" && cf && cfAttributeNames(value, cf).length > 0) {
			const array = await sibling(".zarray");
			if (isRecord(array))
				edit = () => this.#array(folder, array, () => correctV2Array(array, value, cf));
		} else if (file === "zarr.json" && value.node_type === "array") {
			edit = () => this.#array(folder, value, () => correctV3Array(value, cf));
		} else if (file === "zarr.json" && isRecord(value.consolidated_metadata)) {
			const { metadata } = value.consolidated_metadata;
			edit = () => this.#members(folder, metadata);
		} else if (file.endsWith("zmetadata")) {
			edit = () => this.#members(folder, value.metadata);
		}

		try {
			const before = toText(value);
			edit();
			if (!hadBareWords && toText(value) === before) return bytes;
			if (file !== ".zattrs") markCorrected(value);
			return new TextEncoder().encode(toText(value));
		} catch (cause) {
			if (cause instanceof CodecError) throw cause;
			throw new CodecError("invalid_config", `${key} is nested too deeply`, { cause });
		}
	}

	#array(folder: string, array: JsonObject, correct: () => void): void {
		try {
			correct();
			this.forget(folder);
			const omitted = omittedValue(array);
			if (omitted !== undefined) this.omittedValues.set(folder, omitted);
		} catch (error) {
			throw naming(folder, error);
		}
	}

	#members(root: string, members: unknown): void {
		if (!isRecord(members)) return;
		for (const [path, member] of Object.entries(members)) {
			const [parent, file] = splitKey(path);
			const isV2 = file === ".zarray";
			if (!isRecord(member) || !(isV2 || (member.node_type === "array" && file !== ".zattrs")))
				continue;
			const folder = root + (isV2 ? parent : `${path}/`).replace(/^\//, "");
			try {
				this.#array(folder, member, () => {
					const before = toText(member);
					if (isV2) correctV2Array(member, members[`${parent}.zattrs`], this.cf);
					else correctV3Array(member, this.cf);
					// Consolidation hands each array's document out on its own.
					if (toText(member) !== before) markCorrected(member);
				});
			} catch (error) {
				this.#broken.set(folder, error as CodecError);
			}
		}
	}
}
