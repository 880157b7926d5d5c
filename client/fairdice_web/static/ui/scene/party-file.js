// Reads a party's file as `fairdice scene muster` does, with its dice in any usual wording.

import { Refused } from "../../core/refused.js";
import { isFoe, isHero, isSpell } from "../../core/schema.js";
import { parsed } from "../../core/shapes.js";
import { understand } from "./ask-notation.js";

const MAX_FILE_BYTES = 1 << 20;
const DICE_FIELDS = ["dice", "weapon", "damage", "rider"];
const MOST_DICE = 24 * 2 + 24 * 6 * 2; // Of the fullest party.
const LONGEST_SHOWN = 40;

/** @param {File} file */
export async function readParty(file) {
  const text = file.size <= MAX_FILE_BYTES ? await file.text() : "";
  // A byte that is not UTF-8 would cost a name its letter.
  if (!parsed(text) || text.includes("\ufffd")) throw new Refused("bad_party_file");
  /** @type {Map<string, string>} */
  const spellings = new Map();
  withDice(text, (typed) => spellings.set(typed, typed));
  if (spellings.size > MOST_DICE) throw new Refused("bad_sheets");
  for (const typed of spellings.keys()) spellings.set(typed, await asOnASheet(typed));
  const party = withDice(text, (typed) => spellings.get(typed));
  for (const [side, isSheet] of Object.entries({ heroes: isHero, foes: isFoe })) {
    const faulty = Array.isArray(party[side]) && party[side].find((sheet) => !isSheet(sheet));
    if (faulty) throw new Refused("bad_party_sheet", String(faulty.name ?? "?").slice(0, LONGEST_SHOWN));
  }
  return party;
}

/** @param {string} json @param {(typed: string) => unknown} respell */
function withDice(json, respell) {
  const isDice = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    DICE_FIELDS.includes(name) && typeof value === "string";
  return JSON.parse(json, (name, value) => (isDice(name, value) ? respell(value) : value));
}

/** @param {string} typed */
async function asOnASheet(typed) {
  if (isSpell({ name: "any", dice: typed })) return typed;
  const { expression, error } = await understand(typed, true);
  if (!expression) throw new Refused("bad_party_dice", `“${typed.slice(0, LONGEST_SHOWN)}”: ${error?.message}`);
  return expression;
}
