// A dialog inside the match that keeps up with the table.

import { button, fill, html, update } from "../dom.js";
import { say } from "../language.js";

export class Panel {
  /** The open panel's title key, or empty. */
  showing = "";
  element = html("div");
  #refresh = () => {};

  /** @param {string} title a string's key @param {() => import("../dom.js").Child[]} content
   * @param {() => unknown} [state] The content is drawn again whenever this changes. */
  open(title, content, state = () => 0) {
    const body = html("div");
    const close = button("×", () => this.close(), { class: "close", "aria-label": say("close") });
    const onclose = () => dialog.isConnected && this.close();
    /** @type {HTMLDialogElement} */
    const dialog = html("dialog", { "aria-label": say(title), onclose }, html("h2", {}, say(title)), close, body);
    this.showing = title;
    this.#refresh = () => {
      const [wasOpen, hadFocus] = [body.querySelector("details")?.open, body.matches(":focus-within")];
      update(body, state(), content);
      if (wasOpen) body.querySelector("details")?.setAttribute("open", "");
      if (hadFocus && !body.matches(":focus-within")) close.focus();
    };
    this.#refresh();
    fill(this.element, dialog);
    dialog.showModal();
  }

  refresh() {
    if (this.showing) this.#refresh();
  }

  close() {
    this.showing = "";
    this.element.querySelector("dialog")?.close();
    fill(this.element);
  }
}
