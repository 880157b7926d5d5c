// A table's terms in words, for the screens before it begins.

import { language, say } from "./language.js";
import { describe } from "./story.js";

const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

/** Such as "1 day" or "9 minutes 30 seconds". @param {number} ms @param {number} [mostUnits] The rest is dropped. */
export function duration(ms, mostUnits = UNITS.length) {
  let seconds = ms < 1000 ? ms / 1000 : Math.floor(ms / 1000);
  const words = (/** @type {number} */ count, /** @type {string} */ unit) =>
    count.toLocaleString(language(), { style: "unit", unit, unitDisplay: "long" });
  const parts = [];
  for (const [unit, size] of UNITS) {
    if (seconds >= size) parts.push(words(Math.floor(seconds / size), unit));
    seconds %= size;
  }
  return parts.slice(0, mostUnits).join(" ") || words(seconds, "second");
}

/** The game, its length, the dice and the clock. @param {import("../core/shapes.js").Message} settings */
export function termsOf(settings) {
  const { delayMs, reserveMs } = settings.timing;
  const facts = { delay: duration(delayMs), reserve: duration(reserveMs) };
  return `${describe(settings)} · ${say(reserveMs ? "clock_terms" : "clock_terms_no_reserve", facts)}`;
}
