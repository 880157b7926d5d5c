// The link that seats a table's second player. All of it is in the fragment, which no server is sent.

import { labelled, sha256 } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { isHex32, isUuid } from "./fields.js";
import { Refused } from "./refused.js";

/** @param {string} token the creator's */
export function invitationFor(token) {
  return sha256(labelled("fairdice-invitation-v1", token));
}

/** @param {string} address @param {import("./table.js").Table} table @param {string} token the creator's */
export async function invitationTo(address, table, token) {
  const secret = await invitationFor(token);
  const terms = { table: table.id, scheme: table.settings.scheme, settings: await hashSettings(table.settings) };
  return `${address}/#${new URLSearchParams({ ...terms, key: table.houseKey, secret })}`;
}

/** @param {string} link */
export function readInvitation(link) {
  const { table, scheme, settings, key, secret } = Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));
  const whole = isUuid(table) && ["sealed", "blind"].includes(scheme) && [settings, key, secret].every(isHex32);
  if (!whole) throw new Refused("broken_invitation");
  return { secret, terms: { tableId: table, scheme, settings, tableKey: key } };
}
