// What was checked on this device, and what was not.

import { html } from "./dom.js";
import { say } from "./language.js";

/** @param {string} state "passed", "failed" or "skipped" @param {string} key */
export function checkItem(state, key) {
  return html("li", { class: state }, html("span", { class: "spoken" }, `${say(state)}: `), say(key));
}

/** @param {{passed?: string[], left?: string[]}} depth @param {"h2" | "h3" | "h4"} heading */
export function depthLists({ passed = [], left = [] }, heading) {
  const list = (/** @type {string} */ title, /** @type {string} */ state, /** @type {string[]} */ keys) =>
    keys.length
      ? [html(heading, {}, say(title)), html("ul", { class: "checks" }, ...keys.map((key) => checkItem(state, key)))]
      : [];
  return [...list("checked_here", "passed", passed), ...list("not_checked_here", "skipped", left)];
}
