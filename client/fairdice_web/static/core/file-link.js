// A link that names a record or a proof at a house: #record=TABLE_ID or #proof=GAME_ID.

import { isUuid } from "./fields.js";
import { unreadable } from "./reading.js";

/** @typedef {{kind: "record" | "proof", id: string}} FileLink */

/** @param {string} fragment with its # @returns {FileLink | undefined} */
export function readFileLink(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const kind = /** @type {const} */ (["record", "proof"]).find((one) => fields.has(one));
  return kind && { kind, id: String(fields.get(kind)).trim().toLowerCase() };
}

/** Throws a Finding that says why the house has no such file to give.
 * @param {FileLink} link @param {string} address of a page of the house */
export async function fetchLinked({ kind, id }, address) {
  const refusal = (/** @type {string} */ cause) => unreadable("input_unreadable", cause);
  if (!isUuid(id)) throw refusal("link_broken");
  const name = `${id}.${kind}.json`;
  const unreachable = () => Promise.reject(refusal("link_unreachable"));
  const reply = await fetch(new URL(`${kind}s/${name}`, address)).catch(unreachable);
  const content = await reply.blob().catch(unreachable);
  if (reply.ok) return { name, content };
  const [code] = (await content.slice(0, 100).text()).split(":");
  if (code === "ticket_required") throw refusal("link_ticketed");
  if (code === "unknown_table") throw refusal("link_no_table");
  if (reply.status === 404) throw refusal(kind === "proof" ? "link_no_proof" : "link_unfinished");
  throw refusal(reply.status === 429 ? "link_rate_limited" : "link_unreachable");
}
