/** CF times, such as 36.5 "days since 1978-01-01", in each of CF's calendars. */

const { floor } = Math;
const SECONDS_IN_DAY = 86_400;

const SECONDS: [unit: RegExp, seconds: number][] = [
	[/^(d|days?)$/, SECONDS_IN_DAY],
	[/^(h|hrs?|hours?)$/, 3600],
	[/^(mins?|minutes?)$/, 60],
	[/^(s|secs?|seconds?)$/, 1],
	[/^(ms|milliseconds?)$/, 1e-3],
	[/^(us|microseconds?)$/, 1e-6],
	[/^(ns|nanoseconds?)$/, 1e-9],
];

const UNITS =
	/^(\w+) since (\d+)-(\d+)-(\d+)(?:[ t]+(\d+)(?::(\d+)(?::([\d.]+))?)?)? *(?:z|utc|gmt|([+-])(\d\d?):?(\d\d)?)?$/;

/** A calendar is the count of days before each year. */
type Calendar = (year: number) => number;
type Day = [year: number, month: number, day: number];

const gregorian: Calendar = (year) =>
	365 * year + floor((year + 3) / 4) - floor((year + 99) / 100) + floor((year + 399) / 400);
/** Shifted so that both give a day the same number. */
const julian: Calendar = (year) => 365 * year + floor((year + 3) / 4) - 2;
const fixed = (days: number) => (year: number) => days * year;

/** Each name's calendar before the reform of 1582, and after it if that differs. */
const CALENDARS = new Map<string, [before: Calendar, after?: Calendar]>([
	["standard", [julian, gregorian]],
	["gregorian", [julian, gregorian]],
	["proleptic_gregorian", [gregorian]],
	["julian", [julian]],
	["noleap", [fixed(365)]],
	["365_day", [fixed(365)]],
	["all_leap", [fixed(366)]],
	["366_day", [fixed(366)]],
	["360_day", [fixed(360)]],
]);

function monthsOf(calendar: Calendar, year: number): number[] {
	const days = calendar(year + 1) - calendar(year);
	if (days === 360) return Array(12).fill(30);
	return [31, days - 337, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
}

function numberOf(calendar: Calendar, [year, month, day]: Day): number {
	const earlier = monthsOf(calendar, year).slice(0, month - 1);
	return earlier.reduce((sum, days) => sum + days, calendar(year) + day - 1);
}

function dayOf(calendar: Calendar, number: number): Day {
	let year = floor((400 * number) / (calendar(400) - calendar(0))) + 1;
	while (calendar(year) > number) year--;
	let [month, rest] = [1, number - calendar(year)];
	for (const days of monthsOf(calendar, year)) {
		if (rest < days) break;
		[month, rest] = [month + 1, rest - days];
	}
	return [year, month, rest + 1];
}

const REFORM = numberOf(gregorian, [1582, 10, 15]);
/** Beyond this a value is a fill value, not a time. */
const LAST_DAY = 1e9;

/** Spells a time to the second, as "1981-12-31 06:00". Undefined if it is not a CF time. */
export function formatTime(value: number, units: string, calendarName: string): string | undefined {
	const [, unit = "", ...parts] = units.trim().toLowerCase().match(UNITS) ?? [];
	const [, scale] = SECONDS.find(([pattern]) => pattern.test(unit)) ?? [];
	const [before, after = before] = CALENDARS.get(calendarName.toLowerCase() || "standard") ?? [];
	if (!scale || !before || !after) return undefined;

	const part = (index: number) => Number(parts[index] ?? 0);
	const origin: Day = [part(0), part(1), part(2)];
	const zone = (parts[6] === "-" ? -60 : 60) * (60 * part(7) + part(8));
	const seconds = Math.round(value * scale + 3600 * part(3) + 60 * part(4) + part(5) - zone);
	const days = floor(seconds / SECONDS_IN_DAY);
	const number = numberOf(numberOf(after, origin) < REFORM ? before : after, origin) + days;
	if (!(Math.abs(number) < LAST_DAY)) return undefined;

	const [year, month, day] = dayOf(number < REFORM ? before : after, number);
	const pad = (number: number, width = 2) => `${number}`.padStart(width, "0");
	const clock = new Date(1000 * (seconds - days * SECONDS_IN_DAY)).toISOString().slice(11, 19);
	const date = `${year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}-${pad(month)}-${pad(day)}`;
	return clock === "00:00:00" ? date : `${date} ${clock.replace(/:00$/, "")}`;
}
