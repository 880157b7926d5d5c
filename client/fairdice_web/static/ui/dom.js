// Builds elements. Children are nodes or plain text, never markup, so no name or setting can become code.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} [attributes] @param {Child[]} children */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} [attributes] @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/** Redraws only when `state` has changed, which keeps focus and screen readers where they are.
 * @param {Element} element @param {unknown} state @param {() => Child[]} children */
export function update(element, state, children) {
  const key = JSON.stringify(state);
  if (drawn.get(element) !== key) fill(element, ...children());
  drawn.set(element, key);
}

/** @param {string} label @param {() => unknown} onclick @param {Attributes} [attributes] */
export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} label @param {string} name @param {() => string | Promise<string>} content */
export function downloadButton(label, name, content) {
  return button(label, async () => {
    const href = URL.createObjectURL(new Blob([await content()], { type: "application/octet-stream" }));
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** A labelled input. @param {string} label @param {Attributes} attributes @param {string} [hint] */
export function field(label, attributes, hint) {
  return html(
    "label",
    {},
    label,
    html("input", { autocomplete: "off", ...attributes }),
    hint && html("small", {}, hint),
  );
}

/** A pause for the eye, unless the reader has asked for less motion or is not looking. @param {number} ms */
export async function linger(ms) {
  if (document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  await new Promise((done) => setTimeout(done, ms));
}
