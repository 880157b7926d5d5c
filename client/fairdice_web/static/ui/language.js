// English and Turkish.

import { STRINGS } from "../strings/all.js";

/** Reads a preference, or sets it. Storage may be forbidden, as it can be for a saved page.
 * @param {string} name @param {string} [value] */
export function preference(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`fairdice ${name}`, value);
    return localStorage.getItem(`fairdice ${name}`) ?? undefined;
  } catch {
    return value;
  }
}

let current = (preference("language") ?? navigator.language).startsWith("tr") ? "tr" : "en";
/** @type {Record<string, Intl.NumberFormat>} By language. Making one costs far more than using it. */
const numberFormats = {};

/** @param {string} [chosen] */
export function language(chosen) {
  if (chosen) preference("language", (current = chosen));
  return current;
}

/** Speaks the language that the page declares, or English if it has no strings for that. Gives the one chosen. */
export function followPageLanguage() {
  const [declared] = document.documentElement.lang.toLowerCase().split("-");
  if (declared) current = Object.hasOwn(STRINGS, declared) ? declared : "en";
  return current;
}

/** @param {string} key */
export function has(key) {
  return Object.hasOwn(STRINGS[current], key);
}

/** A key that ends in `:one` is used when the count is 1. @param {string} key @param {Record<string, unknown>} [facts] */
export function say(key, facts = {}) {
  const sentence = (facts.count === 1 && STRINGS[current][`${key}:one`]) || STRINGS[current][key];
  return sentence.replace(/{(\w+)}/g, (_, name) => {
    const fact = facts[name];
    if (typeof fact !== "number") return String(fact);
    return (numberFormats[current] ??= new Intl.NumberFormat(current, { maximumFractionDigits: 1 })).format(fact);
  });
}

/** @param {import("../core/bytes.js").Finding} finding */
export function explain({ code, facts }, path = "") {
  const place = "event" in facts ? ` ${say("at_event", facts)}` : "";
  const seats = ["giver", "charged"].filter((role) => role in facts);
  const names = seats.map((role) => [role, nameOr(String(facts[`name${facts[role]}`]), Number(facts[role]))]);
  return say(String(facts.cause ?? code), { path, ...facts, ...Object.fromEntries(names) }) + place;
}

/** A player with no name goes by the seat's colour, and the house's bot by its name in this language.
 * @param {string | undefined} name @param {number} seat */
export function nameOr(name, seat) {
  if (name === "Computer") return say("computer");
  const level = `computer_level_${name?.match(/^Computer \((\w+)\)$/)?.[1]}`;
  if (has(level)) return say("computer_at", { level: say(level) });
  return name?.trim() || say(`seat_${seat}`);
}
