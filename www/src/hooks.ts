/** Ties slow work, and the size of an element, to a render. */

import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { asProblem, Problem } from "./problem.ts";

export interface Progress {
	done: number;
	total: number;
}

/** What a job is given. It doubles as the options of `read`. */
export interface Context {
	signal: AbortSignal;
	onProgress(progress: Progress): void;
}

interface Outcome<T> {
	value?: T;
	problem?: Problem;
	progress?: Progress;
}

export interface Task<T> extends Outcome<T> {
	isRunning: boolean;
	cancel(): void;
	retry(): void;
}

/**
 * Runs `job(...inputs)` whenever an input changes, unless one is undefined. It returns only what
 * came of the present inputs, so nothing stale can be drawn.
 */
export function useTask<Inputs extends unknown[], T>(
	job: (...inputs: [...Inputs, Context]) => Promise<T>,
	...inputs: NoInfer<{ [I in keyof Inputs]: Inputs[I] | undefined }>
): Task<T> {
	const [attempt, setAttempt] = useState(0);
	const [latest, setLatest] = useState<Outcome<T> & { run?: AbortController }>({});
	const run = useMemo(() => new AbortController(), [attempt, ...inputs]);
	const isReady = !inputs.includes(undefined);
	const report = (outcome: Outcome<T>) => {
		if (!run.signal.aborted) setLatest({ ...outcome, run });
	};
	const finish = (outcome: Outcome<T>) => {
		report(outcome);
		run.abort();
	};
	useLayoutEffect(() => {
		if (!isReady) return;
		const onProgress = (progress: Progress) => report({ progress });
		job(...(inputs as Inputs), { signal: run.signal, onProgress }).then(
			(value) => finish({ value }),
			(error) => finish({ problem: asProblem(error) }),
		);
		return () => run.abort();
	}, [run]);

	const { value, problem, progress } = latest.run === run ? latest : ({} as Outcome<T>);
	return {
		value,
		problem,
		progress,
		isRunning: isReady && value === undefined && !problem,
		cancel: () => finish({ problem: new Problem("Loading was cancelled.") }),
		retry: () => setAttempt(attempt + 1),
	};
}

/** Keeps the identity of plain data for as long as its contents are the same. */
export function useStable<T>(data: T): T {
	return useMemo(() => data, [JSON.stringify(data)]);
}

export interface Size {
	width: number;
	height: number;
}

export function useSize(element: RefObject<HTMLElement | null>): Size {
	const [size, setSize] = useState({ width: 0, height: 0 });
	useLayoutEffect(() => {
		const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
		if (element.current) observer.observe(element.current);
		return () => observer.disconnect();
	}, [element]);
	return size;
}
