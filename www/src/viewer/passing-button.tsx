import type { ButtonHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A button that goes away when its work is done, and then leaves the focus where it stood. */
export function PassingButton(props: ButtonHTMLAttributes<HTMLButtonElement>) {
	const button = useRef<HTMLButtonElement>(null);
	useLayoutEffect(() => {
		const element = button.current;
		return () => {
			if (element !== document.activeElement) return;
			element?.closest<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
		};
	}, []);
	return <button type="button" ref={button} {...props} />;
}
