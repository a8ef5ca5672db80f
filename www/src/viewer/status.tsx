import type { Task } from "../hooks.ts";
import { PassingButton } from "./passing-button.tsx";

/** A task's progress with a way to cancel, or its problem with a way to try again. */
export function Status({
	task: { isRunning, problem, progress, cancel, retry },
}: {
	task: Task<unknown>;
}) {
	if (!isRunning && !problem) return null;
	return (
		<div class={isRunning ? "status running" : "status"}>
			{isRunning && <progress aria-label="Loading" value={progress?.done} max={progress?.total} />}
			{problem && <p role="alert">{problem.message}</p>}
			{problem?.details.detail && (
				<details>
					<summary>Technical details</summary>
					{problem.details.detail}
				</details>
			)}
			{!problem?.details.isFinal && (
				<PassingButton onClick={isRunning ? cancel : retry}>
					{isRunning ? "Cancel" : "Try again"}
				</PassingButton>
			)}
		</div>
	);
}
