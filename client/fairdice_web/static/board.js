// Defines <fairdice-board>. docs/javascript.md describes it.

import { FairdiceBoard } from "./ui/board-element.js";

export { FairdiceBoard };

/** @typedef {import("./ui/board-events.js").Turn} Turn */
/** @typedef {import("./ui/board-events.js").Result} Result */
/** @typedef {import("./ui/board-events.js").Problem} Problem */

// A server that renders a site's pages may import this too, and a page may load it twice.
if (globalThis.customElements && !customElements.get("fairdice-board"))
  customElements.define("fairdice-board", FairdiceBoard);
