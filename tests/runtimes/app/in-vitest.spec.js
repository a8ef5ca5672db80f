import { expected } from "./fixture.js";
import { decode } from "./through-zarrita.js";

test("decodes in Vitest", async () => expect(await decode()).toEqual(expected));
