// The ways to a table. Each gives a client; `await client.open()` connects it.

import { randomHex, requireCrypto } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { isUuid } from "./fields.js";
import { readInvitation } from "./invitation.js";
import { Refused } from "./refused.js";
import { isName } from "./schema.js";
import { Seat } from "./seat.js";
import { withDefaults } from "./settings.js";
import { Spectator } from "./spectator.js";
import { addressOf, tableTermsIn, witnessForPlace } from "./ticket.js";

/** @typedef {import("./follower.js").Options & {name?: string, playerId?: string}} Options */
/** @typedef {import("./follower.js").Options & import("./ticket.js").TicketOptions} EntryOptions */

export const USUAL_LEVEL = "intermediate";

/** Opens a table and takes seat 0. With `computer`, the house's own bot takes the other, at `level`. With `whenPresent`, a guest
 * is seated only while this seat is connected.
 * @param {string} url @param {object} [settings] @param {Options & {computer?: boolean, level?: string, whenPresent?: boolean}} [options] */
export function create(url, settings = {}, options = {}) {
  const opening = {
    type: "create",
    computer: Boolean(options.computer),
    ...(options.computer && options.level && options.level !== USUAL_LEVEL && { level: options.level }),
    ...(options.whenPresent && { whenPresent: true }),
  };
  return request(url, opening, settings, { seat: 0 }, options);
}

/** Pairs with whoever waits with equal settings. @param {string} url @param {object} [settings] @param {Options} [options] */
export function match(url, settings = {}, options = {}) {
  return request(url, { type: "match" }, settings, {}, options);
}

/** @param {string} invitation @param {Options} [options] */
export async function join(invitation, options = {}) {
  await requireCrypto();
  const { secret, terms } = readInvitation(invitation);
  const player = playerOf(options);
  const opening = { type: "join", token: randomHex(), player, invitation: secret };
  return new Seat(intended(invitation, opening, { ...terms, seat: 1, playerId: player.id }), options);
}

/** Takes the place that a site's ticket gives: a seat, or a spectator's. Entering again on this device resumes a seat.
 * @param {string} url @param {string} ticket @param {EntryOptions} [options] @returns {Promise<Seat | Spectator>} */
export async function enter(url, ticket, options = {}) {
  await requireCrypto();
  const [first, withWitness] = await entryWith(url, ticket, await tableTermsIn(ticket), options);
  return new (first.seat === null ? Spectator : Seat)(first, withWitness);
}

/** The first entry and the options of a client that comes in by a ticket.
 * @param {string} url @param {string} ticket @param {object} terms @param {EntryOptions} options
 * @returns {Promise<[import("./shapes.js").Message, EntryOptions]>} */
export async function entryWith(url, ticket, terms, options) {
  const opening = { type: "enter", token: randomHex(), ticket: ticket.trim(), takeOver: Boolean(options.takeOver) };
  const first = intended(url, opening, terms);
  return [first, { ...options, witness: options.witness ?? (await witnessForPlace(first, options)) }];
}

/** The same opponent and settings, once both have asked. @param {Seat} seat at a closed table @param {Options} [options] */
export async function rematch({ table, number, checker }, options = {}) {
  const opening = { type: "rematch", token: randomHex(), previous: checker.intended.opening.token };
  const ids = { playerId: table.players[number].playerId, opponentId: table.players[1 - number].playerId };
  const terms = { scheme: table.settings.scheme, settings: await hashSettings(table.settings), seat: number, ...ids };
  return new Seat(intended(checker.intended.address, opening, terms), options);
}

/** @param {Options & {witness: import("./witness.js").Witness}} options */
export async function resume(options) {
  return new Seat({}, options);
}

/** A spectator. Given an invitation and no id, it shows what that is to without using it up.
 * @param {string} url @param {string} [tableId] @param {import("./follower.js").Options} [options] */
export async function watch(url, tableId, options = {}) {
  const terms = tableId ? { tableId } : readInvitation(url).terms;
  if (!isUuid(terms.tableId)) throw new Refused("unknown_table");
  return new Spectator(intended(url, { type: "watch", tableId: terms.tableId }, terms), options);
}

/** @param {string} url @param {object} opening @param {object} given @param {object} terms @param {Options} options */
async function request(url, opening, given, terms, options) {
  await requireCrypto();
  const [settings, player] = [withDefaults(given), playerOf(options)];
  const agreed = { ...terms, scheme: settings.scheme, settings: await hashSettings(settings), playerId: player.id };
  return new Seat(intended(url, { ...opening, token: randomHex(), player, settings }, agreed), options);
}

/** A witness's first entry.
 * @param {string} url @param {object} opening @param {object} terms @returns {import("./shapes.js").Message} */
export function intended(url, opening, terms) {
  const address = addressOf(url);
  return { type: "intended", format: "fairdice-witness/1", address, opening: { ...opening, version: 1 }, ...terms };
}

/** @param {Options} options */
export function playerOf({ name = "", playerId = crypto.randomUUID() }) {
  if (!isName(name)) throw new Refused("bad_name");
  return { id: playerId.toLowerCase(), name };
}
