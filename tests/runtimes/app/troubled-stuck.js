// Keeps its tasks from the package's listener, so that none is answered.
addEventListener("message", (event) => {
	if (!event.data.task) return;
	event.stopImmediatePropagation();
	postMessage("busy");
});
import("zarr-scale-offset/worker");
