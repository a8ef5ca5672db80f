import { withFallbacks } from "./through-zarrita.js";

export default {
	async test() {
		console.log(JSON.stringify(await withFallbacks()));
	},
};
