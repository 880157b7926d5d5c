// Seals and rolls under both schemes, as docs/formats.md defines them.

import { demand, fromHex, labelled, sha256, uint } from "./bytes.js";
import { TWO_D6, sidesIn } from "./sides.js";

/** @typedef {{index: number, dice: number[], kind: string, sides?: number[]}} Roll */
/** @typedef {readonly number[]} Sides */
/** @typedef {(done: number, total: number) => void} Progress */

export const KINDS = ["opening", "reroll", "turn", "discard"];
export const MAX_ROLLS = 100_000;
const BATCH = 500;

/** @param {any} value @returns {string} */
export function canonicalJson(value, depth = 0) {
  demand(depth <= 64, "invalid_settings");
  if (typeof value === "number") demand(Number.isSafeInteger(value), "invalid_settings");
  if (typeof value === "string") demand(value.isWellFormed(), "invalid_settings");
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, depth + 1))}]`;
  const member = (/** @type {string} */ key) => `${canonicalJson(key)}:${canonicalJson(value[key], depth + 1)}`;
  return `{${Object.keys(value).sort().map(member)}}`;
}

/** @param {unknown} settings */
export function hashSettings(settings) {
  const text = new TextEncoder().encode(canonicalJson(settings));
  demand(text.length <= 1 << 20, "invalid_settings");
  return sha256(text);
}

/** @param {string} seal */
export function sealCode(seal) {
  const digits = parseInt(seal.slice(0, 10), 16).toString(32).padStart(8, "0");
  const code = [...digits].map((digit) => "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[parseInt(digit, 32)]).join("");
  return `${code.slice(0, 4)}-${code.slice(4)}`;
}

/** @param {string} terms the game id, the settings' hash and both player ids @param {string} seed */
export function sealedSeal(terms, seed) {
  return sha256(labelled("tavlarena-dice-commit-v1", terms, seed));
}

/** @param {string} seal @param {number} seat @param {string} contribution */
export function pledgeOf(seal, seat, contribution) {
  return sha256(labelled("fairdice-pledge-v1", seal, uint(seat, 1), contribution));
}

/** @param {string} gameId @param {string} seed @param {string[]} contributions */
export function sealedRoller(gameId, seed, contributions) {
  return roller(seed, labelled("tavlarena-dice-roll-v1", gameId, ...contributions));
}

/** @param {string} terms @param {string[]} tips */
export function blindSeal(terms, tips) {
  return sha256(labelled("fairdice-blind-commit-v1", terms, ...tips));
}

/** @param {string} gameId @param {number} party @param {number} position @param {string} link */
export function linkBefore(gameId, party, position, link) {
  return sha256(labelled("fairdice-blind-link-v1", gameId, uint(party, 1), uint(position, 4), link));
}

/** One party's links, from its tip up to `last`.
 * @param {string} gameId @param {number} party @param {number} length @param {string} last @param {Progress} [progress] */
export async function chain(gameId, party, length, last, progress) {
  const links = [last];
  for (let position = length; position > 0; position--) {
    links.push(await linkBefore(gameId, party, position, links[links.length - 1]));
    if (position % BATCH === 0) await pause(progress, length - position, length);
  }
  return links.reverse();
}

/** @param {string} gameId @param {number} index @param {string[]} links @param {Sides} [sides] */
export async function blindRoll(gameId, index, [first, second, house], sides) {
  return (await roller(house, labelled("fairdice-blind-roll-v1", gameId, first, second)))(index, sides);
}

/** Each die takes the next byte that is below the largest multiple of its sides that fits.
 * @param {(block: number) => Promise<Uint8Array>} blockAt @param {Sides} [sides] */
export async function diceFrom(blockAt, sides = TWO_D6) {
  /** @type {number[]} */
  const dice = [];
  for (let block = 0; block < 2 ** 32; block++) {
    for (const byte of await blockAt(block)) {
      const die = sides[dice.length];
      if (byte < 256 - (256 % die) && dice.push((byte % die) + 1) === sides.length) return dice;
    }
  }
  throw new RangeError("the block counter never wraps");
}

/** @param {Roll[]} rolls @param {(index: number, sides: Sides) => Promise<number[]>} recompute @param {Progress} [progress] */
export async function checkDice(rolls, recompute, progress) {
  for (let start = 0; start < rolls.length; start += BATCH) {
    if (start) await pause(progress, start, rolls.length);
    const batch = rolls.slice(start, start + BATCH);
    const actual = await Promise.all(batch.map((roll) => recompute(roll.index, sidesIn(roll))));
    const wrong = batch.find(({ dice }, at) => dice.some((face, die) => face !== actual[at][die]));
    demand(!wrong, "dice_mismatch", { roll: wrong?.index ?? 0 });
  }
}

/** Lets a page draw between batches. A message, unlike a timer, is not delayed in a background tab.
 * @param {Progress | undefined} progress @param {number} done @param {number} total */
export async function pause(progress, done, total) {
  progress?.(done, total);
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
}

/** @param {string} secret @param {Uint8Array} prefix */
async function roller(secret, prefix) {
  const key = await crypto.subtle.importKey("raw", fromHex(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const message = new Uint8Array([...prefix, ...new Uint8Array(8)]);
  const counters = new DataView(message.buffer, prefix.length);
  return (/** @type {number} */ index, /** @type {Sides} */ sides = TWO_D6) =>
    diceFrom(async (block) => {
      counters.setUint32(0, index); // `sign` copies the message before it returns, so one buffer serves every roll.
      counters.setUint32(4, block);
      return new Uint8Array(await crypto.subtle.sign("HMAC", key, message));
    }, sides);
}
