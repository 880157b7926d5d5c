// Sheets in the one spelling that the house gives them in its log, so that a device knows its own again.

import { isObject } from "../fields.js";
import { Refused } from "../refused.js";
import { isSheets } from "../schema.js";
import { folded } from "./marks.js";

/** @typedef {import("../shapes.js").Message} Message */

/** @type {Message} */
export const DEFAULTS = { armour: 10, weapon: "1d4", saves: 0 };

/** Refuses what is not a party, or has two of one name. @param {any} given */
export function plainSheets(given) {
  if (!isSheets(given)) throw new Refused("bad_sheets");
  /** @type {{heroes: Message[], foes: Message[]}} */
  const sheets = { heroes: (given.heroes ?? []).map(lessDefaults), foes: (given.foes ?? []).map(lessDefaults) };
  const names = [...sheets.heroes, ...sheets.foes].flatMap(({ id, ref, name }) => [
    ...new Set([id ?? ref, folded(name)].filter(Boolean)),
  ]);
  if (new Set(names).size < names.length) throw new Refused("same_name");
  return sheets;
}

/** @param {Message} sheet a hero, a foe or an attack @returns {Message} */
function lessDefaults({ attacks, ...fields }) {
  const isEmpty = (/** @type {any} */ value) => (isObject(value) || Array.isArray(value)) && !Object.keys(value).length;
  const kept = Object.entries({ ...fields, attacks: attacks?.map(lessDefaults) }).filter(
    ([name, value]) => ![DEFAULTS[name], undefined, null, false].includes(value) && !isEmpty(value),
  );
  return Object.fromEntries(kept);
}
