// Explains why a table or a scene could not be reached.

import { button, html } from "./dom.js";
import { has, say } from "./language.js";

/** A plain message and a next step. @param {any} error @param {(options?: object) => void} [retry]
 * @param {"scene"} [page] A key that ends in `:scene` is used there. */
export function problem(error, retry, page) {
  const words = (/** @type {string} */ key) =>
    say(has(`${key}:${page}`) ? `${key}:${page}` : key, { detail: error?.message });
  const code = has(`problem_${error?.code}`) ? error.code : "other";
  const elsewhere = ["locked", "lock_lost", "replaced"].includes(code);
  const [label, options] = elsewhere
    ? ["play_here", { takeOver: true }]
    : code === "untrusted_house"
      ? ["trust_key", { houseKey: error.message }]
      : ["try_again"];
  const canRetry = retry && (options || /^(unreachable|other|no_opponent|rate_limited|too_many_\w+)$/.test(code));
  return html(
    "div",
    { class: "card centred narrow", role: "alert", "data-problem": code },
    html("h1", {}, words(`problem_${code}`)),
    html("p", {}, words(`problem_${code}_next`)),
    html(
      "div",
      { class: "row" },
      canRetry && button(words(label), () => retry(options), { class: "primary" }),
      code === "too_old" && button(say("reload"), () => location.reload(), { class: "primary" }),
      html("a", { class: "button", href: page ?? "./" }, words("to_lobby")),
    ),
  );
}
