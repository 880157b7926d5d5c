// Reads a site's ticket, so that the house can be held to what it says. Only the house checks its signature.

import { fromHex, randomHex, sha256, toHex } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { isText, isUuid } from "./fields.js";
import { Refused } from "./refused.js";
import { withDefaults } from "./settings.js";
import { browserWitness, memoryWitness } from "./witness.js";

const URL_NAMESPACE = "6ba7b811-9dad-11d1-80b4-00c04fd430c8";

/** The terms of a witness's first entry. @param {string} ticket */
export async function readTicket(ticket) {
  const { iss, table, players, role, sub, settings, scene } = claimsOf(ticket);
  if (scene || !["seat", "spectator"].includes(role))
    throw new Refused("bad_ticket", `that ticket is for the role '${role}' at a ${scene ? "scene" : "table"}`);
  const namespace = await uuid5(URL_NAMESPACE, iss);
  const uuid = async (/** @type {string} */ id) => (isUuid(id.toLowerCase()) ? id.toLowerCase() : uuid5(namespace, id));
  const ids = await Promise.all(players.map(uuid));
  const seat = role === "seat" ? ids.indexOf(await uuid(sub ?? "")) : null;
  if (seat === -1) throw new Refused("bad_ticket", "a seat's `sub` must be one of `players`");
  const terms = withDefaults(settings ?? {});
  return { scheme: terms.scheme, settings: await hashSettings(terms), tableId: await uuid(table), seat, players: ids };
}

/** A later ticket for the same seat finds the same witness. A take-over starts a new one, which then stands for the seat.
 * @param {import("./shapes.js").Message} intended @param {boolean} takeOver
 * @returns {Promise<import("./witness.js").Witness>} */
export async function witnessForSeat({ address, tableId, seat, settings, players }, takeOver) {
  if (!("indexedDB" in globalThis)) return memoryWitness();
  const name = (await sha256(`${address} ${tableId} ${seat} ${settings} ${players}`)).slice(0, 16);
  const pointer = `fairdice seat ${name}`;
  if (!takeOver) return browserWitness(globalThis.localStorage?.getItem(pointer) ?? name);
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
    const { iss, table, players, sub } = JSON.parse(quoted);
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
