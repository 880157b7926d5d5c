// Explains why a table or a scene could not be reached.

import { button, html } from "./dom.js";
import { has, say } from "./language.js";

/**
 * @typedef {object} Retry What the reader has agreed to.
 * @property {boolean} [takeOver] Taking the witness from another tab.
 * @property {boolean} [takeSeat] Taking a site's seat from another device.
 * @property {string} [houseKey]
 */

/** A plain message and a next step. @param {any} error @param {(options?: Retry) => void} [retry]
 * @param {"scene"} [page] A key that ends in `:scene` is used there.
 * @param {boolean} [byTicket] Then there is no lobby, and a key that ends in `:ticket` is used. */
export function problem(error, retry, page, byTicket = false) {
  const words = (/** @type {string} */ key) =>
    say([`${key}:${page}`, `${key}${byTicket ? ":ticket" : ""}`].find(has) ?? key, { detail: error?.message });
  const code = has(`problem_${error?.code}`) ? error.code : "other";
  const takesSeat = byTicket && ["seat_taken", "replaced"].includes(code);
  const [label, options] = takesSeat
    ? ["take_seat", { takeSeat: true }]
    : ["locked", "lock_lost", "replaced"].includes(code)
      ? ["play_here", { takeOver: true }]
      : code === "untrusted_house"
        ? ["trust_key", { houseKey: error.message }]
        : ["try_again"];
  const canRetry =
    retry && (options || /^(unreachable|other|no_opponent|rate_limited|secret_elsewhere|too_many_\w+)$/.test(code));
  const hasDetail = code === "bad_ticket" && error.message !== code; // It is for the site's developer.
  return html(
    "div",
    { class: "card centred narrow", role: "alert", "data-problem": code },
    html("h1", {}, words(`problem_${code}`)),
    html("p", {}, words(`problem_${code}_next`)),
    takesSeat && !page && html("p", { class: "note" }, say("take_seat_note")),
    hasDetail && html("p", { class: "note", lang: "en" }, error.message),
    html(
      "div",
      { class: "row" },
      canRetry && button(words(label), () => retry(options), { class: "primary" }),
      code === "too_old" && button(say("reload"), () => location.reload(), { class: "primary" }),
      !byTicket && html("a", { class: "button", href: page ?? "./" }, words("to_lobby")),
    ),
  );
}
