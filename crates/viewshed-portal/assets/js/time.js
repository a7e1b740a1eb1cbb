// A typed time means the zone in which the page shows its times, whatever the browser's own is.

const DAY = 86_400_000;

/**
 * How many milliseconds the page's zone is ahead of UTC at an instant.
 * @param {number} instant
 */
function offsetAt(instant) {
  const timeZone = document.body.dataset.zone ?? "UTC";
  const text = new Date(instant).toLocaleString("en", { timeZone, timeZoneName: "longOffset" });
  const [, sign = "+", hours = 0, minutes = 0] = text.match(/GMT([+-])(\d+):(\d+)/) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/**
 * The value of a `datetime-local` field as an RFC 3339 time. Of a time that the clocks pass twice
 * it is the first, and one that they skip moves forward with them.
 * @param {string} typed
 */
export function typedTime(typed) {
  const asIfUtc = Date.parse(`${typed}Z`);
  const readings = [asIfUtc - DAY, asIfUtc + DAY].map((near) => asIfUtc - offsetAt(near));
  const instant = readings.find((reading) => reading + offsetAt(reading) === asIfUtc);
  return new Date(instant ?? readings[0]).toISOString();
}

/**
 * The instant at which a day ends, from the value of a `date` field.
 * @param {string} day
 */
export function endOfDay(day) {
  return typedTime(new Date(Date.parse(day) + DAY).toISOString().slice(0, 16));
}

/**
 * The last day before an end, as a `date` field holds it. Matches `Page::last_day`.
 * @param {number} end
 */
export function lastDay(end) {
  return new Date(end - 1 + offsetAt(end - 1)).toISOString().slice(0, 10);
}

/** @param {string} instant */
export function timeInWords(instant) {
  const timeZone = document.body.dataset.zone ?? "UTC";
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short", timeZone });
  return new Date(instant).toLocaleString(document.documentElement.lang, style);
}
