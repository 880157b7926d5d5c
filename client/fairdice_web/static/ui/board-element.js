// <fairdice-board>: a table in a shadow root, on a site's page or on the house's own.

import { enter } from "../core/entrance.js";
import { Refused } from "../core/refused.js";
import { isForPlace } from "../core/ticket.js";
import { BOARD_STYLE } from "../styles/in-board.js";
import { BoardEvents } from "./board-events.js";
import { fill, html } from "./dom.js";
import { followPageLanguage } from "./language.js";
import { TableScreen } from "./table-screen.js";
import { enterOptions } from "./ticket-link.js";

/** @typedef {import("./table-screen.js").Visit} Visit */
/** @typedef {import("./problem.js").Retry} Retry */

const Base = globalThis.HTMLElement ?? Object; // On a server, it is only imported.

/** @type {CSSStyleSheet | undefined} Shared by all boards. A Content-Security-Policy does not restrict such a sheet. */
let sheet;

export class FairdiceBoard extends Base {
  static observedAttributes = ["house", "ticket", "house-key"];

  #root = html("div", { class: "fairdice" });
  #states = this.attachInternals().states;
  /** @type {TableScreen | undefined} */
  #screen;
  /** @type {Visit | undefined} Given by the house's own page, for a table that has no ticket. */
  #guestVisit;
  #changes = 0;

  constructor() {
    super();
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(BOARD_STYLE);
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.#root);
  }

  /** The house's address. */
  get house() {
    return this.getAttribute("house") ?? "";
  }

  set house(address) {
    this.setAttribute("house", address ?? "");
  }

  /** A later ticket for the same place is kept for when it is needed. Any other leaves this table for its own. */
  get ticket() {
    return this.getAttribute("ticket") ?? "";
  }

  set ticket(text) {
    this.setAttribute("ticket", text ?? "");
  }

  /** The seat or the spectator that the board shows. */
  get client() {
    return this.#screen?.client;
  }

  /** @internal @param {Visit} visit */
  showGuest(visit) {
    this.#guestVisit = visit;
    this.#begin();
  }

  connectedCallback() {
    // A property that was set before this class had loaded hides its accessor.
    for (const name of /** @type {const} */ (["house", "ticket"]))
      if (Object.hasOwn(this, name)) {
        const value = this[name];
        Reflect.deleteProperty(this, name);
        this[name] = value;
      }
    this.#follow();
  }

  disconnectedCallback() {
    this.#end();
  }

  attributeChangedCallback() {
    this.#follow();
  }

  /** Acts once on all the attributes that are set together. */
  async #follow() {
    const change = ++this.#changes;
    const { checker, failure } = this.client ?? {};
    const isThere = await (checker?.welcome && !failure && isForPlace(checker.intended, this.house, this.ticket));
    if (change === this.#changes && !isThere) this.#begin();
  }

  #end() {
    this.#changes++;
    this.#screen?.end();
    this.#screen = undefined;
    this.#states.delete("match");
    fill(this.#root);
  }

  /** @param {Retry} [options] */
  #begin(options) {
    // A seat that the house's page has resumed from its witness can be taken back only with the ticket in that.
    const { address, opening } = this.client?.checker.intended ?? {};
    if (options?.takeSeat && !this.ticket) Object.assign(this, { house: address, ticket: opening.ticket });
    const visit = this.ticket ? ticketVisit(this.house, this.ticket) : this.#guestVisit;
    this.#end();
    if (!visit || !this.isConnected) return;
    this.#root.lang = followPageLanguage();
    const events = new BoardEvents(this);
    const houseKey = this.getAttribute("house-key")?.trim().toLowerCase() || undefined;
    const screen = (this.#screen = new TableScreen(
      this.#root,
      { ...visit, houseKey },
      {
        retry: (again) => this.#begin(again),
        onShown: () => {
          this.#states[screen.showsMatch ? "add" : "delete"]("match");
          events.tell(screen);
        },
      },
    ));
    screen.begin(options);
  }
}

/** @param {string} house @param {string} ticket @returns {Visit} */
function ticketVisit(house, ticket) {
  return {
    byTicket: true,
    async wayIn(options) {
      if (!/^(http|ws)s?:$/.test(URL.parse(house)?.protocol ?? ""))
        throw new Refused("bad_house", `\`house\` must be an address such as https://dice.example.com, not "${house}"`);
      return enter(house, ticket, enterOptions(options));
    },
  };
}
