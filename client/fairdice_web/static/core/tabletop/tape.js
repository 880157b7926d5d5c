// A round's main stream, by the derivation `fnv1a-mulberry32-v1`, and the lanes that the format fixes.
// Which lanes the sheets call for is not known here.

import { demand } from "../bytes.js";

/** @typedef {import("../shapes.js").Message} Message */
/** @typedef {{sides: number[], faces: number[]}} Lane */

const EXTRA_DAMAGE_DICE = 6;

/** Gives a function that rolls the next die. It is not cryptographic: the format prescribes it. @param {string} text */
export function stream(text) {
  let state = 2166136261;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 16777619);
  return (/** @type {number} */ sides) => {
    state = (state + 0x6d2b79f5) | 0;
    let word = Math.imul(state ^ (state >>> 15), state | 1);
    word ^= word + Math.imul(word ^ (word >>> 7), word | 61);
    return Math.floor((((word ^ (word >>> 14)) >>> 0) * sides) / 2 ** 32) + 1;
  };
}

/** @param {Message} manifest */
export function seedText({ seed_id, party, round, beacon, veil }) {
  return [seed_id, party, String(round), beacon?.randomness, veil?.main].filter(Boolean).join(":");
}

/** Gives the lanes by name, and whether every damage pool had a known shape. @param {Message} manifest */
export function checkTape(manifest) {
  const die = stream(seedText(manifest));
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** @type {{lane: string, dice: number[][]}[]} An empty lane draws nothing, so it leaves no choice. */
  const tape = manifest.tape.filter((/** @type {Message} */ { dice }) => dice.length);
  for (const { lane, dice } of tape) {
    const [sides, faces] = [0, 1].map((part) => dice.map((one) => one[part]));
    demand(`${sides.map(die)}` === `${faces}`, "round_dice_mismatch", { detail: lane });
    lanes.set(lane, { sides, faces });
  }
  const repeated = heroLanes(manifest);
  const foes = new Set([...lanes.keys()].flatMap((name) => /^foe:(.+):(?:strikes|saves)$/.exec(name)?.[1] ?? []));
  const others = [...[...foes].flatMap((foe) => [`foe:${foe}:strikes`, `foe:${foe}:saves`]), "debut"];
  const order = [...repeated.keys(), ...others.filter((name) => lanes.has(name))];
  /** @type {Message[]} */
  const actions = manifest.actions;
  demand(tape.length && tape.length === order.length, "round_wrong_lanes");
  demand(new Set(actions.map(({ id }) => id)).size === actions.length, "round_wrong_lanes");
  demand(!manifest.strikes?.length || order.some((name) => name.endsWith(":strikes")), "round_wrong_lanes");
  tape.forEach(({ lane, dice }, at) => {
    const sides = dice.map(([size]) => size);
    demand(lane === order[at] && hasItsSides(lane, sides, Boolean(manifest.veil)), "round_wrong_lanes");
  });
  if (manifest.debut?.length) repeated.set("debut", manifest.debut);
  for (const [name, faces] of repeated)
    demand(!faces || `${faces}` === `${lanes.get(name)?.faces}`, "round_dice_mismatch", { detail: name });
  const known = actions.map(({ id, damage }) => checkDamage(damage, `hero:${id}:damage`, lanes));
  return { lanes, poolsKnown: known.every(Boolean) };
}

/** Each hero's lanes in order, with the faces that the manifest repeats. @param {Message} manifest */
function heroLanes({ actions, veil }) {
  /** @type {Map<string, number[] | undefined>} */
  const lanes = new Map();
  for (const action of actions) {
    for (const kind of [veil ? "step" : "d20", "damage"]) lanes.set(`hero:${action.id}:${kind}`, undefined);
    for (const kind of ["working", "spell"])
      if (action[kind]?.rolls.length) lanes.set(`hero:${action.id}:${kind}`, action[kind].rolls);
  }
  return lanes;
}

/** A free size would be a free choice of result. @param {string} name @param {number[]} sides @param {boolean} keyed */
function hasItsSides(name, sides, keyed) {
  const [kind, allD20s] = [name.split(":").at(-1), sides.every((size) => size === 20)];
  if (kind === "step" || kind === "d20") return allD20s && (sides.length === 3 || (sides.length > 3 && !keyed)); // Luck draws more.
  if (kind === "strikes") return `${sides.slice(0, 3)}` === "20,20,8";
  if (kind === "debut") return allD20s && sides.length === 4;
  return kind !== "saves" || allD20s;
}

/** Four or five weapon rolls, each its dice plus one modifier, and then six single dice. False for another shape.
 * @param {number[]} pool @param {string} name @param {Map<string, Lane>} lanes */
function checkDamage(pool, name, lanes) {
  const { sides, faces } = /** @type {Lane} */ (lanes.get(name));
  const [rolls, weapon] = [pool.length - EXTRA_DAMAGE_DICE, faces.slice(0, -EXTRA_DAMAGE_DICE)];
  const size = weapon.length / rolls;
  if (![4, 5].includes(rolls) || !size || !Number.isInteger(size)) return false;
  const hasOneModifier = (/** @type {number} */ floor) => {
    const lessDice = (/** @type {number} */ total, /** @type {number} */ n) =>
      weapon.slice(n * size, (n + 1) * size).reduce((rest, face) => rest - Math.max(face, floor), total);
    return new Set(pool.slice(0, rolls).map(lessDice)).size === 1;
  };
  // Great Weapon Fighting lifts each die to 3.
  const fits = [1, 3].some(hasOneModifier) && `${pool.slice(rolls)}` === `${faces.slice(-EXTRA_DAMAGE_DICE)}`;
  demand(fits, "round_dice_mismatch", { detail: name });
  const usual = [...Array(rolls).fill(sides.slice(0, size)).flat(), ...Array(EXTRA_DAMAGE_DICE - 1).fill(8)];
  return [8, 10].some((last) => `${[...usual, last]}` === `${sides}`);
}
