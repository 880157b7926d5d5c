// The exact fields of all that a house may say, as in docs/schema.json.

import { demand } from "./bytes.js";
import { KINDS, MAX_ROLLS, canonicalJson } from "./dice.js";

/** @typedef {(value: any) => boolean} Test */
/** @typedef {Record<string, any>} Message A message or an event whose shape has been checked. */

/** @type {(lowest: number, highest: number) => Test} */
const between = (lowest, highest) => (value) => Number.isInteger(value) && value >= lowest && value <= highest;
/** @type {(pattern: RegExp) => Test} */
const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
/** @type {(...values: unknown[]) => Test} */
const oneOf =
  (...values) =>
  (value) =>
    values.includes(value);
/** @type {(test: Test) => Test} */
const orNull = (test) => (value) => value === null || test(value);
/** @type {(test: Test) => Test} */
const optional = (test) => (value) => value === undefined || orNull(test)(value);
/** @type {(test: Test, fewest?: number, most?: number) => Test} */
const listOf =
  (test, fewest = 0, most = fewest || Infinity) =>
  (value) =>
    Array.isArray(value) && between(fewest, most)(value.length) && value.every(test);
/** @type {(fields: Record<string, Test>) => Test} */
const exactly = (fields) => (value) =>
  isObject(value) &&
  Object.keys(value).every((key) => Object.hasOwn(fields, key)) &&
  Object.entries(fields).every(([key, test]) => test(value[key]));
/** @type {(tag: string, kinds: Record<string, Record<string, Test>>) => Test} */
const tagged = (tag, kinds) => (value) =>
  typeof value?.[tag] === "string" &&
  Object.hasOwn(kinds, value[tag]) &&
  exactly({ [tag]: Boolean, ...kinds[value[tag]] })(value);

/** @type {Test} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const isCount = between(0, 2 ** 32 - 1);
export const isFace = between(1, 6);
export const isHex32 = matching(/^[\da-f]{64}$/);
export const isUuid = matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
export const isName = matching(/^[^\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]{0,40}$/u);

const WEEK = 7 * 24 * 3600_000;
const text = matching(/^/);
const flag = oneOf(true, false);
const seat = between(0, 1);
const instant = between(0, Number.MAX_SAFE_INTEGER);
const signature = matching(/^[\da-f]{128}$/);
const kind = oneOf(...KINDS);
const reason = oneOf("played", "stopped", "limit", "left", "timeout", "abandoned", "aborted");
const moves = listOf(listOf(between(0, 25), 2), 0, 4);
const switches = "cube crawford triple jacoby beaver openingReroll winnerStarts homeHitAndRun forcedBearoff".split(" ");

const settings = exactly({
  rules: tagged("referee", {
    dice: { turns: oneOf("alternate", "either"), games: between(1, 1000) },
    backgammon: {
      variant: oneOf("backgammon", "nackgammon", "hypergammon", "tavla"),
      matchLength: between(0, 99),
      games: between(0, 1000),
      cubeLimit: between(2, 4096),
      ...Object.fromEntries(switches.map((name) => [name, flag])),
    },
  }),
  scheme: oneOf("sealed", "blind"),
  timing: exactly({ delayMs: between(1, WEEK), reserveMs: between(0, WEEK), joinMs: between(1, WEEK) }),
  maxRolls: between(1, MAX_ROLLS),
  app: (value) => value !== undefined,
});

const action = tagged("type", {
  play: { moves },
  resign: { level: between(1, 3) },
  double: {},
  take: {},
  drop: {},
  beaver: {},
  accept: {},
  decline: {},
});
const event = { n: isCount, at: instant };
const answer = { ...event, seat, step: isCount };
const ending = { ...event, reason, seat: orNull(seat), winner: orNull(seat) };
const events = {
  opened: { ...event, tableId: isUuid, houseKey: isHex32, settings },
  seated: { ...event, seat, playerId: isUuid, name: isName },
  started: { ...event, game: isCount, gameId: isUuid },
  tipped: { ...answer, tip: isHex32 },
  sealed: { ...event, seal: isHex32, tip: optional(isHex32) },
  pledged: { ...answer, pledge: isHex32 },
  contributed: answer,
  mixed: { ...event, contributions: listOf(isHex32, 2) },
  asked: { ...answer, kind, link: optional(isHex32) },
  linked: { ...answer, link: isHex32 },
  rolled: {
    ...answer,
    seat: orNull(seat),
    index: isCount,
    kind,
    dice: listOf(isFace, 2),
    links: optional(listOf(isHex32, 3)),
  },
  acted: { ...answer, action },
  stopped: answer,
  left: answer,
  halted: { ...event, cause: oneOf("deadline", "operator") },
  paused: { ...event, since: instant },
  ended: { ...ending, points: isCount, score: listOf(isCount, 2), seed: optional(isHex32) },
  closed: ending,
  signed: { ...event, signature },
};
const isEvent = tagged("type", events);
const receipt = { tableId: isUuid, houseKey: isHex32, count: isCount, digest: isHex32, signature };
const isReceipt = tagged("type", { receipt });
const successions = listOf(
  exactly({ oldKey: isHex32, newKey: isHex32, oldSignature: signature, newSignature: signature }),
);

export const isNotice = tagged("type", {
  hello: { version: isCount, houseKey: isHex32, successions },
  waiting: {},
  welcome: { tableId: isUuid, seat: orNull(seat), length: isCount, receipt: optional(isReceipt) },
  presence: { seats: listOf(flag, 2) },
  receipt,
  guidance: { step: isCount, moves, runs: listOf(moves) },
  error: { code: text, message: text, step: optional(isCount), result: optional(isEvent) },
});

export const isRecord = exactly({
  format: text,
  length: isCount,
  events: listOf(text),
  receipts: optional(listOf(isReceipt)),
  successions: optional(successions),
  accusation: optional(text),
});

/** Undefined if the text is not JSON. @param {string} line */
export function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** @param {Message} settings */
function isCoherent({ rules, maxRolls, app }) {
  try {
    if (new TextEncoder().encode(canonicalJson(app, 1)).length > 16 * 1024) return false;
  } catch {
    return false;
  }
  const { matchLength, games, cube, cubeLimit, crawford, jacoby, beaver } = rules;
  const length = matchLength ? !games && !jacoby && !beaver : games > 0 && !crawford;
  const cubeRules = Number.isInteger(Math.log2(cubeLimit)) && (cube || !(crawford || jacoby || beaver));
  // A game that reaches the limit is not scored, so a low one would let the loser play for it.
  return rules.referee === "dice" || (length && cubeRules && maxRolls >= 1024);
}

/** @param {string} line @returns {Message} */
export function readEvent(line) {
  const message = parsed(line);
  demand(isEvent(message) && !line.includes("\n") && line.isWellFormed(), "malformed_event");
  // JSON.parse hides a repeated key, and reads 2.0 as 2. Neither is allowed, so that every reader sees the same event.
  const [given, parsedBack] = [line, JSON.stringify(message)].map((json) => json.replace(/"(?:[^"\\]|\\.)*"/g, ""));
  demand(!/\d[.e]/i.test(given) && given.split(":").length === parsedBack.split(":").length, "malformed_event");
  demand(message.type !== "opened" || isCoherent(message.settings), "malformed_event");
  return message;
}
