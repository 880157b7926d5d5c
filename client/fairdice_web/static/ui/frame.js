// What every page has: the header, the language and the theme.

import { button, fill, html } from "./dom.js";
import { language, preference, say } from "./language.js";

/** Draws the page, and draws it again when the language changes. @param {(main: HTMLElement) => unknown} draw */
export async function frame(draw) {
  const root = document.documentElement;
  if (root.dataset.boot === "cannot-run") return;
  root.lang = language();
  root.dataset.theme = preference("theme") ?? "";
  const other = language() === "en" ? "tr" : "en";
  const switchLanguage = async () => {
    const restore = rememberForms();
    language(other);
    await frame(draw);
    restore();
  };
  const switchTheme = () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = preference("theme", isDark ? "light" : "dark");
  };
  const served = location.protocol !== "file:";
  const main = html("main");
  const nav = html(
    "nav",
    {},
    served && html("a", { href: "scene" }, say("nav_scene")),
    served && html("a", { href: "verify" }, say("nav_verify")),
    served && html("a", { href: "fair" }, say("nav_fair")),
    button(other.toUpperCase(), switchLanguage, { lang: other, title: other === "tr" ? "Türkçe" : "English" }),
    button("◐", switchTheme, { "aria-label": say("theme") }),
  );
  fill(document.body, html("header", {}, html("a", { class: "brand", href: served && "./" }, "fairdice"), nav), main);
  await draw(main);
}

/** Gives a function that fills the same forms in again, once they have been drawn afresh. */
function rememberForms() {
  const fields = () =>
    /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("form :is(input, select, textarea)")]);
  const before = fields();
  return () =>
    fields().forEach((field, at) => {
      const { name, value, checked } = before[at] ?? {};
      if (name !== field.name || field.type === "file" || (value === field.value && checked === field.checked)) return;
      if (field.type === "radio" && !checked) return; // Checking its sibling clears it.
      Object.assign(field, { value, checked });
      field.dispatchEvent(new Event("change", { bubbles: true }));
    });
}

/** @param {string} title @param {import("./dom.js").Child[]} children */
export function openDialog(title, ...children) {
  const close = button("×", () => dialog.close(), { class: "close", "aria-label": say("close") });
  /** @type {HTMLDialogElement} */
  const dialog = html(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    html("h2", {}, title),
    close,
    ...children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
