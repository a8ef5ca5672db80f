// Measures one case a page: each load takes the next from the server, and reports the last.

import { measure } from "./measure.mjs";

/** @param {unknown} body */
const exchange = (body) => fetch("next", { method: "POST", body: JSON.stringify(body) });
const next = await (await exchange(null)).json();
if (next) {
	await exchange(await measure(next).catch((error) => ({ error: String(error) })));
	location.reload();
} else {
	fetch(new URLSearchParams(location.search).get("report") ?? "", { method: "POST", body: "true" });
}
