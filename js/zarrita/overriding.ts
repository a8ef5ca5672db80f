/** An object with some members replaced. The others are its own, and its methods run on it. */
export function overriding<Target extends object>(target: Target, overrides: object): Target {
	const holder = (member: PropertyKey) => (Object.hasOwn(overrides, member) ? overrides : target);
	// An empty base, because a proxy may not misreport the members of a frozen object.
	return new Proxy({} as Target, {
		get(_, member) {
			const value = Reflect.get(holder(member), member);
			const isMethod = typeof value === "function" && holder(member) === target;
			return isMethod ? value.bind(target) : value;
		},
		set: (_, member, value) => Reflect.set(holder(member), member, value),
		has: (_, member) => member in holder(member),
		ownKeys: () => [...new Set([...Reflect.ownKeys(target), ...Reflect.ownKeys(overrides)])],
		getPrototypeOf: () => Reflect.getPrototypeOf(target),
		getOwnPropertyDescriptor(_, member) {
			const descriptor = Reflect.getOwnPropertyDescriptor(holder(member), member);
			return descriptor && { ...descriptor, configurable: true };
		},
	});
}
