// Ends at its first task, as if it had run out of memory: no answer, and no event.
addEventListener("message", (event) => {
	if (!event.data.task) return;
	event.stopImmediatePropagation();
	// Bun has no `close`.
	(globalThis.close ?? process.exit)();
});
import("zarr-scale-offset/worker");
