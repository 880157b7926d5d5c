// A link to hand to someone.

import { button, html } from "./dom.js";
import { say } from "./language.js";

/** @param {string} link @param {string} label */
export function copyBox(link, label) {
  /** @type {HTMLInputElement} */
  const field = html("input", { readonly: true, value: link, "aria-label": label, onfocus: () => field.select() });
  const copy = async () => {
    field.select();
    await navigator.clipboard.writeText(link).then(
      () => (copier.textContent = say("copied")),
      () => {},
    );
  };
  const copier = button(say("copy"), copy, { class: "primary" });
  return html("div", { class: "copy" }, field, copier);
}
