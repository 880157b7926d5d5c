// Reads a site's ticket, so that the house can be held to what it says. Only the house checks its signature.

import { fromHex, randomHex, sha256, toHex } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { isText, isUuid } from "./fields.js";
import { Refused } from "./refused.js";
import { withDefaults } from "./settings.js";
import { browserWitness, memoryWitness } from "./witness.js";

const URL_NAMESPACE = "6ba7b811-9dad-11d1-80b4-00c04fd430c8";

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @typedef {object} TicketOptions
 * @property {boolean} [takeOver] Takes the seat from another device, on a new witness.
 * @property {boolean} [fromOtherTab] Takes the witness from another tab of this browser.
 */

/** What a ticket says, with the site's ids turned into the house's. One for a table that the site has opened already
 * may leave out the players and the settings. @param {string} ticket */
export async function readTicket(ticket) {
  const { iss, table, players, role, sub, settings, scene } = claimsOf(ticket.trim());
  const namespace = await uuid5(URL_NAMESPACE, iss);
  const uuid = async (/** @type {string} */ id) => (isUuid(id.toLowerCase()) ? id.toLowerCase() : uuid5(namespace, id));
  const ids = await Promise.all(players.map(uuid));
  const playerId = role === "seat" && sub !== undefined ? await uuid(sub) : undefined;
  const seat = role === "seat" ? ids.indexOf(playerId) : role === "master" ? 0 : null;
  if (role === "seat" && (!playerId || (ids.length && seat === -1)))
    throw new Refused("bad_ticket", "a seat's `sub` must be one of `players`");
  return { tableId: await uuid(table), role, seat, playerId, players: ids, settings, scene };
}

/** The terms of a witness's first entry, for a table. @param {string} ticket */
export async function tableTermsIn(ticket) {
  const { tableId, role, seat, playerId, players, settings, scene } = await readTicket(ticket);
  if (scene || !["seat", "spectator"].includes(role))
    throw new Refused("bad_ticket", `that ticket is for the role '${role}' at a ${scene ? "scene" : "table"}`);
  if (!players.length) return playerId ? { tableId, playerId } : { tableId, seat };
  const terms = withDefaults(settings ?? {});
  return { scheme: terms.scheme, settings: await hashSettings(terms), tableId, seat, players };
}

/** Whether a client came in by a site's ticket. @param {{checker: {intended: Message}}} client */
export function isTicketed({ checker }) {
  return checker.intended.opening?.type === "enter";
}

/** Whether a ticket is for the place at a table that a client already has.
 * @param {Message} intended the client's @param {string} url @param {string} ticket */
export async function isForPlace(intended, url, ticket) {
  try {
    return placeOf(intended) === placeOf({ address: addressOf(url), ...(await tableTermsIn(ticket)) });
  } catch {
    return false;
  }
}

/** The one spelling of a house's address. @param {string} url */
export function addressOf(url) {
  const { origin, pathname } = new URL(url.replace(/^ws/, "http"));
  return origin + pathname.replace(/\/+$/, "");
}

/** @param {Message} intended */
function placeOf({ address, tableId, seat, settings, players, playerId }) {
  return `${address} ${tableId} ${seat} ${settings} ${players ?? playerId}`;
}

/** A later ticket for the same place finds the same witness. A take-over starts a new one, which then stands for the seat.
 * @param {Message} intended @param {TicketOptions} options @returns {Promise<import("./witness.js").Witness>} */
export async function witnessForPlace(intended, { takeOver, fromOtherTab }) {
  if (!("indexedDB" in globalThis)) return memoryWitness();
  const name = (await sha256(placeOf(intended))).slice(0, 16);
  if (intended.seat === null) return spectatorsWitness(`fairdice spectator ${name}`);
  const pointer = `fairdice seat ${name}`;
  if (!takeOver) return browserWitness(globalThis.localStorage?.getItem(pointer) ?? name, { takeOver: fromOtherTab });
  const fresh = randomHex(8);
  const witness = browserWitness(fresh);
  return {
    ...witness,
    async append(entry) {
      await witness.append(entry);
      if (entry.type === "welcome") globalThis.localStorage?.setItem(pointer, fresh);
    },
  };
}

/** Keeps only the first entry, for as long as the tab lasts. The token in it outlives the ticket.
 * @param {string} key @returns {import("./witness.js").Witness} */
function spectatorsWitness(key) {
  return {
    open: async () => JSON.parse(globalThis.sessionStorage?.getItem(key) ?? "[]"),
    async append(entry) {
      if (entry.type === "intended") globalThis.sessionStorage?.setItem(key, JSON.stringify([entry]));
    },
    close() {},
  };
}

/** @param {string} ticket */
function claimsOf(ticket) {
  try {
    const parts = ticket.split(".");
    const binary = atob(parts[1].replaceAll("-", "+").replaceAll("_", "/"));
    const text = new TextDecoder().decode(Uint8Array.from(binary, (byte) => byte.charCodeAt(0)));
    // A site's numeric ids may be too long for a double, so they are read as text.
    const quoted = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.e+-]*)/gi, (token, number) =>
      number ? `"${number}"` : token,
    );
    const { iss, table, players = [], sub } = JSON.parse(quoted);
    if (parts.length === 3 && Array.isArray(players) && [iss, table, sub ?? "", ...players].every(isText))
      return { ...JSON.parse(text), table, players, sub };
  } catch {
    // Whatever is wrong with it, the refusal is the same.
  }
  throw new Refused("bad_ticket", "that is not a whole ticket");
}

/** @param {string} namespace @param {string} name */
async function uuid5(namespace, name) {
  const input = new Uint8Array([...fromHex(namespace), ...new TextEncoder().encode(name)]);
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-1", input), 0, 16);
  bytes[6] = (bytes[6] & 0x0f) | 0x50;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return toHex(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
