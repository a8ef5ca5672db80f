/** The options of `withScaleOffset` and `wrapFetch`. */

import { CodecError, reading } from "../base/errors.ts";
import { isRecord } from "../base/snapshot.ts";
import type { JsonObject } from "../base/types.ts";
import { type Cache, type Lru, lruOf } from "../io/cache.ts";
import type { CfOptions } from "../metadata/types.ts";
import { type Pool, type Service, serviceOf } from "../pool/service.ts";

export interface StoreOptions {
	/** Unpacks arrays by their CF attributes, as xarray does. */
	cf?: boolean | CfOptions | undefined;
	/** Its arrays decode in workers, under `zarr.get` and `getChunk` too. */
	pool?: Pool | undefined;
	/** Keeps their chunks between calls. */
	cache?: Cache | undefined;
}

/** What is undefined here is left to a wrapper further in. */
export interface WrapperOptions {
	cf: CfOptions | false | undefined;
	pool: Service | undefined;
	cache: Lru | undefined;
}

function check(options: unknown): WrapperOptions {
	const { cf, pool, cache, ...others } = isRecord(options) ? options : ({ cf: null } as JsonObject);
	const { dataType, validRange, nanFill, maskFillValue, ...extra } = isRecord(cf)
		? cf
		: ({} as CfOptions);
	const flags = [isRecord(cf) || cf, validRange, nanFill, maskFillValue];
	if (
		Object.keys({ ...others, ...extra }).length > 0 ||
		!flags.every((flag) => flag === undefined || typeof flag === "boolean") ||
		!(dataType === undefined || dataType === "float32" || dataType === "float64")
	) {
		throw new CodecError(
			"invalid_config",
			'the options are { cf, pool } and cache, where cf is true, or { dataType: "float32" | "float64" } ' +
				"with any of the booleans validRange, nanFill and maskFillValue",
		);
	}
	return {
		cf: cf && { dataType, validRange, nanFill, maskFillValue },
		pool: serviceOf(pool, "invalid_config"),
		cache: lruOf(cache, "invalid_config"),
	} as WrapperOptions;
}

export function readOptions(options: unknown): WrapperOptions {
	return reading("the options", "invalid_config", () => check(options));
}
