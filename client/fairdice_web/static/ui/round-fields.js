// What the verifier asks for beside a round's manifest.

import { field, html } from "./dom.js";
import { say } from "./language.js";

/** @param {{openings: string, commitment: string}} given kept up to date @param {() => void} onChange */
export function roundFields(given, onChange) {
  const set = (/** @type {keyof typeof given} */ name, /** @type {string} */ value) => {
    given[name] = value;
    onChange();
  };
  /** @type {HTMLTextAreaElement} */
  const pasted = html(
    "textarea",
    { name: "openings", rows: 3, spellcheck: "false", oninput: () => set("openings", pasted.value) },
    given.openings,
  );
  const onchange = async (/** @type {{target: HTMLInputElement}} */ { target }) =>
    set("openings", (pasted.value = (await target.files?.[0]?.slice(0, 1 << 20).text()) ?? ""));
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => set("commitment", target.value);
  return html(
    "div",
    { class: "stack" },
    field(say("commitment_you_saw"), {
      type: "text",
      name: "commitment",
      value: given.commitment,
      spellcheck: "false",
      oninput,
    }),
    field(say("choose_openings"), { type: "file", name: "openings-file", onchange }),
    html("label", {}, say("or_paste_openings"), pasted),
  );
}
