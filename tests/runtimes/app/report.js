/** Posts the result of `run`, or its error, to the test that opened this page. */
export async function report(run) {
	let result;
	try {
		result = await run();
	} catch ({ code, message }) {
		result = { code, message };
	}
	const address = new URLSearchParams(location.search).get("report");
	await fetch(address, { method: "POST", body: JSON.stringify(result) });
}
