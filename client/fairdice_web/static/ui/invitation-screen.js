// Shows what an invitation is to, and joins once its creator and the guest are both there to see the match begin.

import { watch } from "../core/entrance.js";
import { needsOwnProgram } from "../core/settings.js";
import { button, fill, html, update } from "./dom.js";
import { say } from "./language.js";
import { nameField } from "./lobby.js";
import { problem } from "./problem.js";
import { rosette } from "./rosette.js";
import { shelved } from "./shelf.js";
import { playerName } from "./story.js";
import { termsOf } from "./terms.js";

/** For so long after pressing Join, a guest counts as there even in a hidden tab. */
const ATTENTION_MS = 60_000;

export class InvitationScreen {
  /** @type {import("../core/spectator.js").Spectator | undefined} */
  #spectator;
  /** @type {number | undefined} */
  #pressedAt;
  #screen = html("div");
  #listening = new AbortController();
  #actions;

  /** @param {HTMLElement} main @param {{accept: () => void, retry: (options?: object) => void}} actions */
  constructor(main, actions) {
    this.#actions = actions;
    fill(main, this.#screen);
    addEventListener("visibilitychange", () => this.#show(), { signal: this.#listening.signal });
  }

  /** @param {string} link @param {object} [trust] */
  async begin(link, trust) {
    this.#spectator = await watch(link, undefined, { ...trust, keepTrying: true, onChange: () => this.#show() });
    if (!this.#listening.signal.aborted) await this.#spectator.open().catch(() => {}); // Its `failure` is shown.
  }

  end() {
    this.#listening.abort();
    this.#spectator?.close();
  }

  #show() {
    const spectator = this.#spectator;
    if (!spectator || this.#listening.signal.aborted) return;
    const { failure, closed, isCurrent, outage, presence, checker } = spectator;
    /** @type {(state: unknown, ...children: import("./dom.js").Child[]) => void} */
    const card = (state, ...children) =>
      update(this.#screen, state, () => [html("div", { class: "card centred narrow" }, ...children)]);
    const { table } = checker;
    if (failure) return update(this.#screen, "failed", () => [problem(failure, this.#actions.retry)]);
    if (!table || !(isCurrent || closed)) {
      const lost = outage > 1000 && html("p", { role: "alert" }, say("connection_lost"));
      return card(["connecting", Boolean(lost)], rosette(""), html("h1", {}, say("connecting")), lost);
    }
    if (needsOwnProgram(table.settings.rules))
      return update(this.#screen, "own_program", () => [problem({ code: "own_program" })]);
    if (table.players.length === 2) {
      const link = html("a", { href: `#watch=${table.id}` }, say("watch_instead"));
      return update(this.#screen, "used", () => [
        problem({ code: "invitation_used" }),
        html("p", { class: "centred" }, link),
      ]);
    }
    if (table.closed) return update(this.#screen, "closed", () => [problem({ code: "table_closed" })]);
    if (this.#pressedAt === undefined) return update(this.#screen, "offer", () => [this.#offer(table)]);
    const guestIsThere = !document.hidden || Date.now() - this.#pressedAt < ATTENTION_MS;
    if (presence[0] && guestIsThere) return this.#actions.accept();
    const name = playerName(table, 0);
    card(
      "waiting",
      rosette(""),
      html("h1", {}, say("waiting_creator", { name })),
      html("p", { role: "status" }, say("creator_away")),
      html("a", { class: "button", href: "#" }, say("cancel")),
    );
  }

  /** @param {import("../core/table.js").Table} table */
  #offer(table) {
    const own = shelved().find((summary) => summary.tableId === table.id);
    const press = () => {
      this.#pressedAt = Date.now();
      this.#show();
    };
    return html(
      "div",
      { class: "card centred narrow" },
      html("h1", {}, say("invited_by", { name: playerName(table, 0) })),
      html("p", {}, termsOf(table.settings)),
      html(
        "details",
        {},
        html("summary", {}, say("all_settings")),
        html("pre", {}, JSON.stringify(table.settings, null, 1)),
      ),
      own && html("p", {}, say("own_invitation"), " ", html("a", { href: `#seat=${own.id}` }, say("to_your_seat"))),
      nameField(),
      button(say("join"), press, { class: "primary wide", "data-action": "join" }),
    );
  }
}
