// What a game master picks for a round: checks, attacks and facts. The house works out what each comes to.

import { field, html } from "../dom.js";
import { say } from "../language.js";
import { choice, removable, tick } from "./form.js";
import { number } from "./sheet-forms.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {import("../../core/scene/round.js").Round} Round */
/** @typedef {Record<string, string>} Row The fields of one, among them its `kind`. */

/** More than any dice give, so the house answers with what they gave. */
export const AS_ROLLED = 9999;

/** The kinds of row that this round has somebody for. @param {Round} round */
export function kindsFor(round) {
  const kinds = { check: round.actors.length, attack: attackers(round).length, fact: everyone(round).length };
  return Object.entries(kinds).flatMap(([kind, count]) => (count ? kind : []));
}

/** @param {Round} round @param {Row} row */
export function rowFields(round, row) {
  const { heroes, foes } = round.sheets;
  const actors = heroes.filter(({ id }) => round.actors.includes(id));
  const dying = heroes.filter((hero) => hero.dying);
  const kind = html("input", { type: "hidden", name: "kind", value: row.kind });
  const fields = {
    check: () => [
      choice(say("label_hero"), "hero", options(actors), row.hero),
      field(say("label_ability"), {
        name: "ability",
        value: row.ability,
        required: true,
        maxlength: 24,
        list: "abilities",
        autocapitalize: "off",
      }),
      number("label_difficulty", "dc", row.dc ?? 10, 1, 40),
      dying.length > 0 && choice(say("label_stabilises"), "stabilises", [["", "—"], ...options(dying)], row.stabilises),
    ],
    attack: () => [
      choice(say("label_attacker"), "source", attackers(round), row.source),
      choice(say("label_target"), "target", options([...foes, ...heroes]), row.target),
      number("label_at_most", "amount", row.amount ?? "", 0, AS_ROLLED, false),
    ],
    fact: () => [
      choice(say("label_subject"), "subject", options(everyone(round)), row.subject),
      field(say("label_state"), { name: "state", value: row.state, required: true, maxlength: 60 }),
      tick(say("label_lasting"), { name: "lasting", checked: "lasting" in row }),
    ],
  }[row.kind];
  return removable(say(`row_${row.kind}`), kind, ...(fields?.() ?? []));
}

/** What the ability fields suggest. @param {Round} round */
export function abilityList({ sheets }) {
  const names = sheets.heroes.flatMap(({ modifiers, advantages, disadvantages }) => [
    ...Object.keys(modifiers ?? {}),
    ...(advantages ?? []),
    ...(disadvantages ?? []),
  ]);
  return html("datalist", { id: "abilities" }, ...[...new Set(names)].map((value) => html("option", { value })));
}

/** Leaves out rows that are not filled in, and every field that is at its default.
 * @param {Round} round @param {string} story @param {Row[]} rows @returns {Message} */
export function claimsOf(round, story, rows) {
  /** @type {Message} */
  const claims = story ? { story } : {};
  for (const { kind, ...row } of rows) {
    if (kind === "check" && row.ability) {
      const { hero, ability, dc, stabilises } = row;
      (claims.checks ??= []).push({ hero, ability, ...(dc && { dc: Number(dc) }), ...(stabilises && { stabilises }) });
    } else if (kind === "attack") {
      const [source, means] = row.source.split(" ");
      if (!means && round.actors.includes(source))
        (claims.checks ??= []).push({ hero: source, ability: "attack", foe: row.target });
      const amount = row.amount ? Number(row.amount) : AS_ROLLED;
      (claims.wounds ??= []).push({ source, target: row.target, amount, ...(means && { means }) });
    } else if (kind === "fact" && row.state)
      (claims["lasting" in row ? "settles" : "states"] ??= {})[row.subject] = row.state;
  }
  return claims;
}

/** Each is a hero's id or a foe's ref, and then the means if that is no weapon. @param {Round} round */
function attackers({ sheets, declarations }) {
  const heroes = declarations.flatMap(({ hero, spell }) => {
    const { name, working } = sheets.heroes.find(({ id }) => id === hero) ?? {};
    const spells = Object.entries({ spell, working }).filter(([, one]) => one);
    return [[hero, name], ...spells.map(([means, one]) => [`${hero} ${means}`, `${name}: ${one.name || one.dice}`])];
  });
  return [...heroes, ...options(sheets.foes.filter(({ attacks }) => attacks?.length))];
}

/** @param {Round} round */
function everyone({ sheets }) {
  return [...sheets.heroes, ...sheets.foes];
}

/** @param {Message[]} sheets @returns {string[][]} */
function options(sheets) {
  return sheets.map(({ id, ref, name }) => [id ?? ref, name]);
}
