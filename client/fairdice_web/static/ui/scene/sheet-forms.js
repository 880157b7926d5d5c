// The fields of a hero's and a foe's sheet. Each form gives its fields, and a function that reads the sheet from them.

import { randomHex } from "../../core/bytes.js";
import { DEFAULTS } from "../../core/scene/sheets.js";
import { MASTER } from "../../core/scene/state.js";
import { isHero } from "../../core/schema.js";
import { button, field, html } from "../dom.js";
import { say } from "../language.js";
import { DiceField } from "./dice-field.js";
import { choice, fieldsOf, removable, tick } from "./form.js";
import { memberName, playersOf } from "./names.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {import("../dom.js").Attributes} Attributes */
/** @typedef {Record<string, string>} Fields */

const TRAITS = ["lucky", "savage", "greatWeapon", "fighter", "dying"];

/** @param {import("../../core/scene/state.js").Scene} scene @param {Message} hero empty for a new one */
export function heroForm(scene, hero) {
  const { id = crypto.randomUUID(), modifiers = {}, advantages = [], disadvantages = [], working } = hero;
  const players = playersOf(scene).map(({ seat }) => seat);
  const unserved = players.find((seat) => !scene.sheets.heroes.some((one) => one.seat === seat));
  const seat = (hero.id ? hero.seat : unserved) ?? MASTER;
  const owners = [...new Set([MASTER, ...players, seat])].map((one) => [`${one}`, memberName(scene, one)]);
  const others = new Set([...Object.keys(modifiers), ...advantages, ...disadvantages]);
  const edgeOf = (/** @type {string} */ name) =>
    advantages.includes(name) === disadvantages.includes(name)
      ? ""
      : advantages.includes(name)
        ? "advantages"
        : "disadvantages";
  const abilityRow = (name = "") =>
    removable(
      say("label_ability"),
      checked(
        say("label_sheet_name"),
        { name: "ability", value: name, required: true, autocapitalize: "off" },
        "ability_hint",
        (text) => isHero({ id, name: "", advantages: [text.toLowerCase()] }),
      ),
      number("label_modifier", "modifier", Object.hasOwn(modifiers, name) ? modifiers[name] : 0, -30, 30),
      edgeChoice("edge", edgeOf(name)),
    );
  others.delete("attack");
  const abilities = html("div", {}, ...[...others].map(abilityRow));
  const elements = [
    pair(nameField(hero), choice(say("label_played_by"), "seat", owners, `${seat}`)),
    pair(
      number("label_armour", "armour", hero.armour ?? DEFAULTS.armour, 1, 40),
      diceField("label_weapon", "weapon", hero.weapon ?? DEFAULTS.weapon, true),
    ),
    pair(
      number("label_attack_bonus", "attack", modifiers.attack ?? 0, -30, 30),
      edgeChoice("attackEdge", edgeOf("attack")),
    ),
    abilities,
    button(say("add_ability"), () => abilities.append(abilityRow()), { "data-action": "add-ability" }),
    html(
      "details",
      { open: Boolean(working) || TRAITS.some((trait) => hero[trait]) },
      html("summary", {}, say("more_of_sheet")),
      ...TRAITS.map((trait) => tick(say(`trait_${trait}`), { name: trait, checked: hero[trait] })),
      pair(
        field(say("label_working"), { name: "spell", maxlength: 40, value: working?.name }),
        diceField("label_spell_dice", "dice", working?.dice),
      ),
    ),
  ];
  const read = (/** @type {Fields} */ fields) => {
    const attack = { ability: "attack", modifier: fields.attack, edge: fields.attackEdge };
    const rows = [attack, ...[...abilities.children].map(fieldsOf)].map(({ ability, modifier, edge }) => ({
      name: ability.toLowerCase(),
      modifier,
      edge,
    }));
    const having = (/** @type {string} */ edge) => rows.filter((row) => row.edge === edge).map(({ name }) => name);
    return {
      ...{
        id,
        name: fields.name,
        seat: Number(fields.seat) || null,
        armour: Number(fields.armour),
        weapon: fields.weapon,
      },
      modifiers: Object.fromEntries(rows.map(({ name, modifier }) => [name, Number(modifier)])),
      advantages: having("advantages"),
      disadvantages: having("disadvantages"),
      working: spellIn(fields) ?? null,
      ...Object.fromEntries(TRAITS.map((trait) => [trait, trait in fields])),
    };
  };
  return { elements, read };
}

/** @param {Message} foe empty for a new one */
export function foeForm(foe) {
  const attackRow = (/** @type {Message} */ { bonus = 0, damage = "1d6", rider } = {}) =>
    removable(
      say("row_attack"),
      number("label_attack_bonus", "bonus", bonus, -30, 30),
      diceField("label_damage", "damage", damage, true),
      diceField("label_rider", "rider", rider),
    );
  const attacks = html("div", {}, ...(foe.ref ? (foe.attacks ?? []) : [{}]).map(attackRow));
  const elements = [
    nameField(foe),
    pair(
      number("label_armour", "armour", foe.armour ?? DEFAULTS.armour, 1, 40),
      number("label_saves", "saves", foe.saves ?? 0, 0, 12),
    ),
    attacks,
    button(say("add_attack"), () => attacks.append(attackRow()), { "data-action": "add-attack" }),
  ];
  const read = (/** @type {Fields} */ { name, armour, saves }) => ({
    ...{ ref: foe.ref ?? `foe-${randomHex(4)}`, name, armour: Number(armour), saves: Number(saves) },
    attacks: [...attacks.children].map(fieldsOf).map(({ bonus, damage, rider }) => ({
      bonus: Number(bonus),
      damage,
      rider: rider || null,
    })),
  });
  return { elements, read };
}

/** From the fields `spell` and `dice`, if either is filled in. @param {Fields} fields */
export function spellIn({ spell, dice }) {
  return spell || dice ? { name: spell, dice } : undefined;
}

/** @param {string} label @param {string} name @param {string} [value] */
export function diceField(label, name, value, required = false) {
  return new DiceField(say(label), { name, value, required, sheet: true }).element;
}

/** @param {import("../dom.js").Child[]} fields */
export function pair(...fields) {
  return html("div", { class: "field-pair" }, ...fields);
}

/** @param {string} label @param {string} name @param {number | string} value @param {number} min @param {number} max */
export function number(label, name, value, min, max, required = true) {
  return field(say(label), { type: "number", name, value, min, max, required });
}

/** A field that says in the page's own words what it expects.
 * @param {string} label @param {Attributes} attributes @param {string} hint @param {(text: string) => boolean} fits */
function checked(label, attributes, hint, fits) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    target.setCustomValidity(!target.value.trim() || fits(target.value.trim()) ? "" : say(hint));
  return field(label, { ...attributes, oninput });
}

/** @param {Message} sheet */
function nameField({ name }) {
  return field(say("label_sheet_name"), { name: "name", value: name, required: true, maxlength: 40 });
}

/** @param {string} name @param {string} chosen */
function edgeChoice(name, chosen) {
  const edges = [
    ["", say("edge_none")],
    ["advantages", say("edge_advantage")],
    ["disadvantages", say("edge_disadvantage")],
  ];
  return choice(say("label_edge"), name, edges, chosen);
}
