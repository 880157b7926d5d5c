// The exact fields of a scene's events, as in docs/schema.json.

import { between, exactly, having, listOf, mapOf, matching, oneOf, optional, orNull, tagged } from "../fields.js";
import { isCount, isFlag, isHex32, isInstant, isMember, isName, isRollId, isText, isUuid } from "../fields.js";
import { HOUSE_EVENTS, readEvent } from "../shapes.js";
import { CHAINS } from "../tabletop/drand.js";
import { isSceneName } from "../tabletop/entries.js";

export const WEEK = 7 * 24 * 3600_000;

export const isSceneSettings = exactly({
  name: isSceneName,
  beacon: oneOf("required", "best-effort", "none"),
  chain: oneOf(...Object.keys(CHAINS)),
  idleMs: between(1, 52 * WEEK),
});

export const isDeclaration = exactly({
  hero: isUuid,
  text: optional(matching(/^[^\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]{0,500}$/u)),
  spell: optional(exactly({ name: isName, dice: matching(/^([1-9]|1\d|20)d([2-9]|[1-9]\d|100)([+-]\d\d?)?$/) })),
});

// Of sheets, claims and turns, only what is shown or followed here is read. The command reads the rest.
const sheets = exactly({
  heroes: optional(listOf(having({ id: isUuid, name: isName, seat: optional(isMember) }))),
  foes: optional(listOf(having({ ref: isText, name: isName }))),
});
const claims = having({ story: optional(matching(/^(?:\n|[^\p{Cc}\u202a-\u202e\u2066-\u2069])*$/u)) });
const number = optional(Number.isInteger);
const check = having({
  ...{ hero: isText, ability: isText, foe: optional(isText), success: optional(isFlag) },
  ...{ die: number, modifier: number, total: number, dc: number },
  edge: optional(oneOf("none", "advantage", "disadvantage")),
});
const corrections = "die modifier advantage difficulty outcome damage fact dropped".split(" ");
const turn = exactly({
  checks: listOf(check),
  wounds: listOf(having({ source: isText, target: isText, amount: Number.isInteger })),
  facts: mapOf(isText),
  settled: mapOf(isText),
  corrections: exactly(Object.fromEntries(corrections.map((kind) => [kind, optional(isCount)]))),
});
const beacon = having({
  round: Number.isInteger,
  signature: matching(/^([\da-f]{2})+$/i),
  randomness: optional(isText),
});
const heroes = listOf(isUuid, 0, 24);
const integers = listOf(Number.isInteger);

const event = { n: isCount, at: between(0, Date.UTC(9999, 11, 31)) }; // The formats' dates end there.
const asked = { ...event, seat: isMember, step: isCount };
const roll = { ...asked, nonce: isHex32, promise: isHex32 };
const round = isCount;

const events = {
  founded: {
    ...event,
    tableId: isUuid,
    houseKey: isHex32,
    settings: isSceneSettings,
    beaconKey: matching(/^([\da-f]{96}){1,2}$/),
  },
  entered: { ...event, seat: isMember, playerId: isUuid, name: isName, promise: isHex32 },
  hid: { ...roll, roller: orNull(isText), entry: isText },
  thrown: {
    ...roll,
    expression: isText,
    rounding: isText,
    context: orNull(isText),
    totals: integers,
    faces: integers,
    share: isHex32,
  },
  revealing: { ...asked, rolls: orNull(listOf(isRollId)), close: isFlag },
  revealed: { ...event, entry: isText, share: isHex32 },
  mustered: { ...asked, sheets, release: listOf(isText) },
  declared: { ...asked, round, declaration: isDeclaration },
  locked: {
    ...asked,
    round,
    roundId: isUuid,
    version: oneOf(8),
    commit: isHex32,
    committedAt: isInstant,
    beaconRound: orNull(isInstant),
  },
  drawn: { ...event, round, beacon: orNull(beacon), seal: isHex32 },
  landing: { ...asked, round, told: claims, veiled: heroes },
  landed: { ...event, round, manifest: isText, openings: isText, turn },
  unveiling: { ...asked, round, heroes },
  unveiled: { ...event, round, openings: isText, told: claims, turn },
  dropped: { ...event, round, secret: isHex32 },
  adjourned: { ...event, entry: isText },
  ...Object.fromEntries(Object.entries(HOUSE_EVENTS).map(([type, fields]) => [type, { ...fields, ...event }])),
};
const isEvent = tagged("type", events);
export const SCENE_EVENT_TYPES = Object.keys(events);

/** @param {string} line */
export function readSceneEvent(line) {
  return readEvent(line, isEvent);
}
