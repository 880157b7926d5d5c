// A form that hands over its fields by name.

import { html } from "../dom.js";

/** The button that was pressed is among the fields, if it has a name.
 * @param {import("../dom.js").Attributes} attributes @param {(fields: Record<string, string>) => unknown} submit
 * @param {import("../dom.js").Child[]} children */
export function form(attributes, submit, ...children) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const fields = [...new FormData(element, event.submitter)];
    submit(Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()])));
  };
  /** @type {HTMLFormElement} */
  const element = html("form", { ...attributes, onsubmit }, ...children);
  return element;
}
