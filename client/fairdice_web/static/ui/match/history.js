// What has happened, as a list for the eye and as announcements for a screen reader.

import { pair } from "../dice.js";
import { html, update } from "../dom.js";
import { say } from "../language.js";

/** @typedef {import("../story.js").Line} Line */

const ANNOUNCEMENTS_KEPT = 8;

export class History {
  list = html("ol", { class: "history", tabindex: 0, "aria-label": say("history") });
  announcements = html("div", { class: "spoken", role: "log" });
  /** @type {WeakMap<Line, HTMLElement>} */
  #items = new WeakMap();

  /** @param {import("../story.js").Story} story */
  show({ lines, told }) {
    update(this.list, told, () => lines.map((line) => this.#item(line)).reverse());
  }

  /** @param {Line} line */
  announce({ text, dice, completes }) {
    this.announcements.append(html("p", {}, dice && !completes ? `${text()} ${dice.join("-")}` : text()));
    if (this.announcements.children.length > ANNOUNCEMENTS_KEPT) this.announcements.firstChild?.remove();
  }

  /** @param {Line} line */
  #item(line) {
    const item = this.#items.get(line) ?? html("li", {}, line.dice && pair(line.dice, line.seat ?? null), line.text());
    this.#items.set(line, item);
    return item;
  }
}
