// How a member's devices know each other's decisions from forgeries: see "Marks" in docs/scene-protocol.md.

import { fromHex, labelled, randomHex, toHex } from "../bytes.js";
import { canonicalJson } from "../dice.js";

/** @typedef {import("../shapes.js").Message} Message */

/** For each command, the event that it gives and then the fields that the event shows of it.
 * @type {Record<string, string[]>} */
const LOGGED_AS = {
  throw: ["thrown", "expression", "rounding", "context"],
  hide: ["hid", "roller"],
  reveal: ["revealing", "rolls", "close"],
  muster: ["mustered", "sheets", "release"],
  declare: ["declared", "round", "declaration"],
  lock: ["locked", "round"],
  land: ["landing", "round", "told", "veiled"],
  unveil: ["unveiling", "round", "heroes"],
  drop: ["dropping", "round"],
  rename: ["renamed", "member", "name"],
  remove: ["removed", "member", "heir"],
  admit: ["admitting", "open"],
};
const DEFAULTS = { rounding: "NegativeInfinity", context: null, roller: null, close: false, release: [], veiled: [] };
const SALT_DIGITS = 32;

/** For a seat that was taken before there were keys. Its marks prove nothing. */
export const NO_KEY = "0".repeat(64);

/** @param {Message} message a command or an event */
export function isRoll({ type }) {
  return ["throw", "thrown", "hide", "hid"].includes(type);
}

/** The part of the log's event that follows from a command.
 * @param {Message} command @param {number} seat @param {Message} sheets @returns {Message} */
export function asLogged(command, seat, sheets) {
  const told = command.claims && split(command.claims, sheets, command.veiled ?? []).rest;
  return { ...DEFAULTS, ...command, type: LOGGED_AS[command.type][0], seat, told };
}

/** @param {Message} expected from `asLogged` @param {Message} event */
export function isSameDecision(expected, event) {
  return markOf(expected) === markOf(event) && spelling(expected, "") === spelling(event, "");
}

/** @param {Message} decision an event, or from `asLogged` @param {string} key @param {string} scene its id */
export async function markFor(decision, key, scene, salt = randomHex(SALT_DIGITS / 2)) {
  const hmac = await crypto.subtle.importKey("raw", fromHex(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const text = labelled("fairdice-mark-v1", salt, toHex(new TextEncoder().encode(spelling(decision, scene))));
  return salt + toHex(await crypto.subtle.sign("HMAC", hmac, text)).slice(0, SALT_DIGITS);
}

/** @param {Message} event @param {string} key @param {string} scene */
export async function bearsMark(event, key, scene) {
  const mark = markOf(event);
  return Boolean(mark) && mark === (await markFor(event, key, scene, mark.slice(0, SALT_DIGITS)));
}

/** What those heroes do, with the facts about anyone whom they try to stabilise; and all the rest.
 * @param {Message} claims @param {Message} sheets @param {string[]} heroes */
export function split({ checks = [], wounds = [], states = {}, settles = {}, ...others }, sheets, heroes) {
  const idOf = (/** @type {string} */ who = "") =>
    who.trim() &&
    sheets.heroes.find((/** @type {Message} */ { id, name }) => [id, folded(name)].includes(folded(who)))?.id;
  const isTheirs = (/** @type {Message} */ claim) => heroes.includes(idOf(claim.hero ?? claim.source));
  const patients = checks.filter(isTheirs).flatMap((/** @type {Message} */ one) => idOf(one.stabilises) || []);
  const part = (/** @type {boolean} */ theirs) => {
    const claimed = (/** @type {Message[]} */ list) => list.filter((claim) => isTheirs(claim) === theirs);
    const known = (/** @type {Message} */ facts) =>
      Object.fromEntries(Object.entries(facts).filter(([who]) => patients.includes(idOf(who)) === theirs));
    const all = { checks: claimed(checks), wounds: claimed(wounds), states: known(states), settles: known(settles) };
    return Object.fromEntries(Object.entries(all).filter(([, some]) => Object.keys(some).length));
  };
  return { theirs: part(true), rest: { ...others, ...part(false) } };
}

/** Python's case folding: by way of upper case, but for the dotless i. @param {string} name */
export function folded(name) {
  const letters = name.trim().normalize("NFD");
  return letters.replace(/[^ı]/gu, (one) => one.toLowerCase().toUpperCase().toLowerCase()).normalize();
}

/** @param {Message} decision @returns {string} */
function markOf({ nonce, mark }) {
  return nonce ?? mark ?? "";
}

/** @param {Message} decision @param {string} scene */
function spelling(decision, scene) {
  const [, ...fields] = Object.values(LOGGED_AS).find(([type]) => type === decision.type) ?? [];
  const shown = ["type", "seat", "step", ...fields].map((name) => [name, decision[name]]);
  return canonicalJson({ ...Object.fromEntries(shown), scene });
}
