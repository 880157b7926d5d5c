// Forms, and what happens when one is sent.

import { fill, html } from "../dom.js";
import { openDialog } from "../frame.js";
import { has, say } from "../language.js";
import { respellSheetDice } from "./dice-field.js";

/** @typedef {import("../dom.js").Attributes} Attributes */
/** @typedef {import("../dom.js").Child} Child */
/** @typedef {(fields: Record<string, string>) => unknown} Submit */

/** Hands over its fields by name. If `submit` fails, the form says why.
 * @param {Attributes} attributes @param {Submit} submit @param {Child[]} children */
export function form(attributes, submit, ...children) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    attempt(element, async () => (await respellSheetDice(element)) && submit(fieldsOf(element)));
  };
  /** @type {HTMLFormElement} */
  const element = html("form", { ...attributes, onsubmit }, ...children);
  return element;
}

/** A form in a dialog, which closes once `submit` has succeeded.
 * @param {string} title @param {string} label of its button @param {Submit} submit @param {Child[]} children */
export function formDialog(title, label, submit, ...children) {
  const send = async (/** @type {Record<string, string>} */ fields) => {
    await submit(fields);
    dialog.close();
  };
  const confirm = html("button", { class: "primary wide", "data-action": "confirm" }, label);
  const dialog = openDialog(title, form({ class: "stack scene-form" }, send, ...children, confirm));
  return dialog;
}

/** A button that says, beside itself, why it failed. @param {string} label @param {() => unknown} action
 * @param {Attributes} [attributes] */
export function actionButton(label, action, attributes = {}) {
  const onclick = () => attempt(element.closest("li, section, dialog") ?? element, action);
  /** @type {HTMLButtonElement} */
  const element = html("button", { type: "button", onclick, ...attributes }, label);
  return element;
}

/** One at a time in each place, so that a double tap acts once. @param {Element} place @param {() => unknown} action */
export async function attempt(place, action) {
  if (place.ariaBusy === "true") return;
  place.ariaBusy = "true";
  place.querySelector(":scope > [data-refusal]")?.remove();
  try {
    await action();
  } catch (/** @type {any} */ { code, message }) {
    const refusal = html("p", { class: "flag", role: "alert", "data-refusal": code ?? "" });
    place.append(refusal);
    fill(refusal, say(has(`refusal_${code}`) ? `refusal_${code}` : "refused", { reason: message }));
    refusal.scrollIntoView({ block: "nearest" });
  }
  place.ariaBusy = "false";
}

/** The named controls within an element, less any box that is not ticked. @param {Element} element */
export function fieldsOf(element) {
  const controls = /** @type {HTMLInputElement[]} */ ([...element.querySelectorAll("[name]")]);
  const given = controls.filter(({ type, checked }) => checked || !["checkbox", "radio"].includes(type));
  return Object.fromEntries(given.map(({ name, value }) => [name, value.toWellFormed().trim()]));
}

/** @param {string} label @param {string} name @param {string[][]} options each a value and its text @param {string} [chosen] */
export function choice(label, name, options, chosen) {
  const items = options.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html("label", {}, label, html("select", { name }, ...items));
}

/** @param {Child} label @param {Attributes} attributes */
export function tick(label, attributes) {
  return html("label", { class: "tick" }, html("input", { type: "checkbox", ...attributes }), label);
}

/** Some fields that belong together, and can be taken out again. @param {string} legend @param {Child[]} children */
export function removable(legend, ...children) {
  const onclick = () => {
    const list = element.parentElement;
    element.remove();
    list?.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const remove = html("button", { type: "button", class: "dismiss", "aria-label": say("take_out"), onclick }, "×");
  /** @type {HTMLFieldSetElement} */
  const element = html("fieldset", { class: "field-group" }, html("legend", {}, legend), ...children, remove);
  return element;
}
