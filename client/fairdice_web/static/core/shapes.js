// The exact fields of all that a house may say, as in docs/schema.json.

import { demand } from "./bytes.js";
import { KINDS, MAX_ROLLS, canonicalJson } from "./dice.js";
import { between, exactly, listOf, matching, oneOf, optional, orNull, tagged } from "./fields.js";
import { isCount, isFace, isFlag, isHex32, isInstant, isMember, isName, isObject, isText, isUuid } from "./fields.js";

/** @typedef {Record<string, any>} Message A message or an event whose shape has been checked. */

const WEEK = 7 * 24 * 3600_000;
const seat = between(0, 1);
const signature = matching(/^[\da-f]{128}$/);
const kind = oneOf(...KINDS);
const reason = oneOf("played", "stopped", "limit", "left", "timeout", "abandoned", "aborted");
const moves = listOf(listOf(between(0, 25), 2), 0, 4);
const switches = "cube crawford triple jacoby beaver openingReroll winnerStarts homeHitAndRun forcedBearoff".split(" ");

const settings = exactly({
  rules: tagged("referee", {
    dice: { turns: oneOf("alternate", "either", "host"), games: between(1, 1000) },
    backgammon: {
      variant: oneOf("backgammon", "nackgammon", "hypergammon", "tavla"),
      matchLength: between(0, 99),
      games: between(0, 1000),
      cubeLimit: between(2, 4096),
      ...Object.fromEntries(switches.map((name) => [name, isFlag])),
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
const event = { n: isCount, at: isInstant };
const answer = { ...event, seat, step: isCount };
const ending = { ...event, reason, seat: orNull(seat), winner: orNull(seat) };
/** Those that a scene has too. */
export const HOUSE_EVENTS = {
  halted: { ...event, cause: oneOf("deadline", "operator", "host") },
  paused: { ...event, since: isInstant },
  signed: { ...event, signature },
};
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
  ended: { ...ending, points: isCount, score: listOf(isCount, 2), seed: optional(isHex32) },
  closed: ending,
  ...HOUSE_EVENTS,
};
const isEvent = tagged("type", events);
const receipt = { tableId: isUuid, houseKey: isHex32, count: isCount, digest: isHex32, signature };
const isReceipt = tagged("type", { receipt });
const successions = listOf(
  exactly({ oldKey: isHex32, newKey: isHex32, oldSignature: signature, newSignature: signature }),
);

const notices = {
  hello: { version: isCount, houseKey: isHex32, successions },
  waiting: {},
  welcome: { tableId: isUuid, seat: orNull(isMember), length: isCount, receipt: optional(isReceipt) },
  presence: { seats: listOf(isFlag, 2, 25) },
  time: { at: isInstant, stopped: optional(isFlag) },
  receipt,
  guidance: { step: isCount, moves, runs: listOf(moves) },
  shown: { what: Boolean, secret: isHex32, asked: optional(isObject), opening: optional(isText) },
  error: { code: isText, message: isText, step: optional(isCount), result: optional(isObject) },
};
export const isNotice = tagged("type", notices);
/** The types of all notices, and of a table's events. */
export const MESSAGE_TYPES = Object.keys({ ...notices, ...events });

export const isRecord = exactly({
  format: isText,
  length: isCount,
  events: listOf(isText),
  receipts: optional(listOf(isReceipt)),
  successions: optional(successions),
  accusation: optional(isText),
});

/** Undefined if the text is not JSON. @param {string} line */
export function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** @param {string} json */
function withoutStrings(json) {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, "");
}

/** @param {string} json @param {unknown} value what it was parsed to */
export function repeatsAKey(json, value) {
  const [given, kept] = [json, JSON.stringify(value)].map((text) => withoutStrings(text).split(":").length);
  return given !== kept;
}

/** @param {Message} settings */
function isCoherent({ rules, scheme, maxRolls, app }) {
  try {
    if (new TextEncoder().encode(canonicalJson(app, 1)).length > 16 * 1024) return false;
  } catch {
    return false;
  }
  if (rules.turns === "host") return scheme === "sealed";
  const { matchLength, games, cube, cubeLimit, crawford, jacoby, beaver } = rules;
  const length = matchLength ? !games && !jacoby && !beaver : games > 0 && !crawford;
  const cubeRules = Number.isInteger(Math.log2(cubeLimit)) && (cube || !(crawford || jacoby || beaver));
  // A game that reaches the limit is not scored, so a low one would let the loser play for it.
  return rules.referee === "dice" || (length && cubeRules && maxRolls >= 1024);
}

/** A table's event, unless another test is given. @param {string} line @returns {Message} */
export function readEvent(line, fits = isEvent) {
  const message = parsed(line);
  demand(fits(message) && !line.includes("\n") && line.isWellFormed(), "malformed_event");
  // JSON.parse hides a repeated key, and reads 2.0 as 2. Neither is allowed, so that every reader sees the same event.
  demand(!/\d[.e]/i.test(withoutStrings(line)) && !repeatsAKey(line, message), "malformed_event");
  demand(message.type !== "opened" || isCoherent(message.settings), "malformed_event");
  return message;
}
