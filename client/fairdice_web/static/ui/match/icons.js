// Buttons that show a small line drawing instead of a word.

import { html, svg } from "../dom.js";

const SPEAKER = "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5z";
const PATHS = {
  sound: `${SPEAKER}M15.5 9a4.2 4.2 0 0 1 0 6M18 6.5a7.8 7.8 0 0 1 0 11`,
  muted: `${SPEAKER}M16 9.5l5 5m0-5l-5 5`,
  settings: "M4 7h9m4 0h3M15 4.5v5M4 17h3m4 0h9M9 14.5v5",
};

/** @param {keyof typeof PATHS} icon @param {string} label @param {() => void} onclick */
export function iconButton(icon, label, onclick) {
  const drawing = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[icon] }));
  const attributes = { type: "button", class: "icon", title: label, "aria-label": label, "data-action": icon };
  return html("button", { ...attributes, onclick }, drawing);
}
