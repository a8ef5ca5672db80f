import { PACKED, stores } from "./fixture.js";
import { withOurDecoders } from "./through-zarrita.js";

test("decodes in Vitest", async () => {
	const expected = PACKED.map((name) => stores[name].expected);
	expect(Object.values(await withOurDecoders())).toEqual(expected);
});
