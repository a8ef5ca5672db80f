import { decode } from "./through-zarrita.js";

export default {
	async test() {
		console.log(JSON.stringify(await decode().catch(({ code }) => ({ code }))));
	},
};
