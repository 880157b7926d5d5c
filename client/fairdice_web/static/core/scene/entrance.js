// The ways to a scene. Each gives a member; `await member.open()` connects it.

import { randomHex, requireCrypto } from "../bytes.js";
import { hashSettings } from "../dice.js";
import { intended, playerOf } from "../entrance.js";
import { isHex32, isUuid } from "../fields.js";
import { Refused } from "../refused.js";
import { areWholeSettings } from "./events.js";
import { Member } from "./member.js";
import { MASTER } from "./state.js";

/** @typedef {import("../entrance.js").Options} Options */

const WEEK = 7 * 24 * 3600_000;

/** Opens a scene, as its game master.
 * @param {string} url @param {{name: string, beacon?: string, chain?: string}} given @param {Options} [options] */
export async function foundScene(url, given, options = {}) {
  await requireCrypto();
  const settings = { beacon: "required", chain: "drand-default", idleMs: 5 * WEEK, ...given };
  if (!areWholeSettings(settings)) throw new Refused("bad_settings");
  const opening = { type: "found", token: randomHex(), player: playerOf(options), settings };
  const terms = { scene: true, settings: await hashSettings(settings), seat: MASTER, playerId: opening.player.id };
  return new Member(intended(url, opening, terms), options);
}

/** @param {string} invitation @param {Options} [options] */
export async function joinScene(invitation, options = {}) {
  await requireCrypto();
  const { secret, terms } = readSceneInvitation(invitation);
  const opening = { type: "join", token: randomHex(), player: playerOf(options), invitation: secret };
  const address = new URL(".", invitation).href;
  return new Member(intended(address, opening, { ...terms, scene: true, playerId: opening.player.id }), options);
}

/** @param {string} url @param {string} id @param {Options} [options] */
export async function watchScene(url, id, options = {}) {
  const tableId = id.trim().toLowerCase();
  if (!isUuid(tableId)) throw new Refused("unknown_table");
  return new Member(intended(url, { type: "watch", tableId }, { tableId, scene: true }), options);
}

/** @param {Options & {witness: import("../witness.js").Witness}} options */
export async function resumeScene(options) {
  return new Member({ scene: true }, options);
}

/** @param {string} link */
export function readSceneInvitation(link) {
  const { scene, settings, key, secret } = Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));
  if (!isUuid(scene) || ![settings, key, secret].every(isHex32)) throw new Refused("broken_invitation");
  return { secret, terms: { tableId: scene, settings, tableKey: key } };
}
