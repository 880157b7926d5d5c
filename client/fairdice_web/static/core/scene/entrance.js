// The ways to a scene. Each gives a member; `await member.open()` connects it.

import { randomHex, requireCrypto } from "../bytes.js";
import { hashSettings } from "../dice.js";
import { entryWith, intended, playerOf } from "../entrance.js";
import { isCount, isHex32, isUuid } from "../fields.js";
import { Refused } from "../refused.js";
import { isMemberNumber } from "../schema.js";
import { isSceneName } from "../tabletop/entries.js";
import { readTicket } from "../ticket.js";
import { areWholeSettings } from "./events.js";
import { Member } from "./member.js";
import { MASTER } from "./state.js";

/** @typedef {import("../entrance.js").Options} Options */

const WEEK = 7 * 24 * 3600_000;
const USUAL_SETTINGS = { beacon: "required", chain: "drand-default", idleMs: 5 * WEEK };

/** Opens a scene, as its game master.
 * @param {string} url @param {{name?: string, title?: string, beacon?: string, chain?: string}} given @param {Options} [options] */
export async function foundScene(url, { title, ...given }, options = {}) {
  await requireCrypto();
  const settings = { ...USUAL_SETTINGS, ...named(title), ...given };
  if (!areWholeSettings(settings)) throw new Refused("bad_settings");
  const opening = { type: "found", token: randomHex(), player: playerOf(options), settings };
  const terms = { scene: true, settings: await hashSettings(settings), seat: MASTER, playerId: opening.player.id };
  return new Member(intended(url, opening, terms), options);
}

/** Any title works. The journal's name is derived from it. */
function named(given = "") {
  const title = given
    .toWellFormed()
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim();
  if (!title || isSceneName(title)) return { name: title };
  const letters = title
    .replaceAll("ı", "i")
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "");
  return {
    name:
      letters
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join("-")
        .slice(0, 128) ?? "scene",
    title,
  };
}

/** Takes a member's seat, from the link that their other device gave. @param {string} link @param {Options} [options] */
export async function moveSeat(link, options = {}) {
  await requireCrypto();
  const { token, held, terms } = readSeatLink(link);
  const first = intended(new URL(".", link).href, { type: "resume", token }, { ...terms, scene: true });
  return new Member(first, options, held);
}

/** Takes the place that a site's ticket gives: the game master's, a player's or a spectator's.
 * @param {string} url @param {string} ticket @param {import("../entrance.js").EntryOptions} [options] */
export async function enterScene(url, ticket, options = {}) {
  await requireCrypto();
  const { tableId, seat, players, scene } = await readTicket(ticket);
  if (!scene) throw new Refused("bad_ticket", "that ticket is for a table");
  const terms = { scene: true, settings: await hashSettings({ ...USUAL_SETTINGS, ...scene }), tableId, seat, players };
  return new Member(...(await entryWith(url, ticket, terms, options)));
}

/** @param {string} invitation @param {Options} [options] */
export async function joinScene(invitation, options = {}) {
  await requireCrypto();
  const { secret, terms } = readSceneInvitation(invitation);
  const opening = { type: "join", token: randomHex(), player: playerOf(options), invitation: secret };
  const address = new URL(".", invitation).href;
  return new Member(intended(address, opening, { ...terms, scene: true, playerId: opening.player.id }), options);
}

/** @param {string} url @param {string} id or any link to the scene @param {Options} [options] */
export async function watchScene(url, id, options = {}) {
  const tableId = sceneIdIn(id);
  if (!isUuid(tableId)) throw new Refused("unknown_table");
  return new Member(intended(url, { type: "watch", tableId }, { tableId, scene: true }), options);
}

/** A spectator of the scene that an invitation is to. It takes no seat. @param {string} link @param {Options} [options] */
export async function previewScene(link, options = {}) {
  const { terms } = readSceneInvitation(link);
  return new Member(
    intended(new URL(".", link).href, { type: "watch", tableId: terms.tableId }, { ...terms, scene: true }),
    options,
  );
}

/** @param {Options & {witness: import("../witness.js").Witness}} options */
export async function resumeScene(options) {
  return new Member({ scene: true }, options);
}

/** @param {string} text a scene's id, or any link to it */
export function sceneIdIn(text) {
  const place = new URLSearchParams(text.trim().split("#")[1]);
  return (place.get("watch") ?? place.get("scene") ?? place.get("move") ?? text).trim().toLowerCase();
}

/** @param {string} link */
export function readSeatLink(link) {
  const fields = Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));
  const { move, member, settings, key, token, marks, since, digest } = fields;
  const isWhole = isUuid(move) && [settings, key, token, marks, digest].every(isHex32);
  if (!isWhole || !isMemberNumber(Number(member)) || !isCount(Number(since))) throw new Refused("broken_invitation");
  const terms = { tableId: move, seat: Number(member), settings, tableKey: key };
  return { token, terms, held: { key: marks, since: Number(since), digest } };
}

/** @param {string} link */
export function readSceneInvitation(link) {
  const { scene, settings, key, secret } = Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));
  if (!isUuid(scene) || ![settings, key, secret].every(isHex32)) throw new Refused("broken_invitation");
  return { secret, terms: { tableId: scene, settings, tableKey: key } };
}
