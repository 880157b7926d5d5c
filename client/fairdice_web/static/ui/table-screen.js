// One visit to a table: connects, shows whichever screen fits, and explains whatever goes wrong.

import { Finding } from "../core/bytes.js";
import { Seat } from "../core/seat.js";
import { browserWitness } from "../core/witness.js";
import { button, fill, html, update } from "./dom.js";
import { findingOf, verdictBox } from "./fairness.js";
import { say } from "./language.js";
import { MatchView } from "./match.js";
import { problem } from "./problem.js";
import { rosette } from "./rosette.js";
import { copyBox } from "./sharing.js";
import { discard, shelve } from "./shelf.js";
import { Story, describe, playerName } from "./story.js";

/** @typedef {import("../core/spectator.js").Spectator} Follower */
/** @typedef {(options: any) => Promise<Follower>} WayIn */

export class TableScreen {
  /** @type {Follower | undefined} */
  client;
  /** @type {MatchView | undefined} */
  #view;
  #story = new Story(() => this.#show());
  #screen = html("div");
  #open = false;
  #ended = false;
  #shelved = "";
  #id;
  #actions;

  /** @param {HTMLElement} main @param {string} id of the witness; empty for a spectator
   * @param {{retry: (options?: object) => void, rematch: (seat: Seat) => void}} actions */
  constructor(main, id, actions) {
    this.#id = id;
    this.#actions = actions;
    fill(main, this.#screen);
    scrollTo(0, 0);
  }

  /** @param {WayIn} wayIn @param {{takeOver?: boolean, houseKey?: string}} [options] */
  async begin(wayIn, { takeOver, houseKey } = {}) {
    const witness = this.#id ? browserWitness(this.#id, { takeOver }) : undefined;
    const onEvent = this.#story.tell.bind(this.#story);
    try {
      this.client = await wayIn({ witness, houseKey, keepTrying: true, onEvent, onChange: () => this.#show() });
      if (this.#ended) return;
      await this.client.open();
      this.#open = true;
    } catch (error) {
      if (!this.client) fill(this.#screen, problem(error, this.#actions.retry));
    }
    this.#show();
  }

  end() {
    this.#ended = true;
    this.client?.close();
  }

  #show() {
    const { client } = this;
    if (!client || this.#ended) return;
    const { failure, checker } = client;
    const { table } = checker;
    const accused = failure instanceof Finding && failure.verdict !== "unreadable";
    if (table && this.#id && (!failure || accused)) this.#shelve(client);
    if (failure && !accused) {
      update(this.#screen, "problem", () => [problem(failure, this.#actions.retry)]);
    } else if (table?.games.length && (this.#open || failure || this.#hasWaitedOffline(client))) {
      this.#story.viewer = checker.seat;
      this.#story.live = true;
      const view = (this.#view ??= new MatchView(
        client,
        this.#story,
        () => client instanceof Seat && this.#actions.rematch(client),
      ));
      update(this.#screen, "match", () => [view.element]);
      view.show();
    } else if (failure) {
      update(this.#screen, "caught", () => [html("div", { class: "narrow" }, verdictBox(client))]);
    } else if (client.closed) {
      update(this.#screen, "closed", () => [problem({ code: "nobody_came" })]);
    } else {
      update(this.#screen, ["waiting", this.#open, client.connected, client.outage > 1000], () => [
        this.#waiting(client),
      ]);
    }
  }

  /** With the house away, the match is shown from the witness alone. @param {Follower} client */
  #hasWaitedOffline(client) {
    return Boolean(this.#view) || client.outage > 1000;
  }

  /** @param {Follower} client */
  #waiting(client) {
    const { opening } = client.checker.intended;
    const inviting = this.#open && client instanceof Seat && opening.type === "create" && !opening.computer;
    const title = inviting
      ? "invite_title"
      : client.connected && opening.type !== "create"
        ? `waiting_${opening.type}`
        : "connecting";
    const card = html("div", { class: "card centred narrow" }, rosette(""), html("h1", {}, say(title)));
    if (client.checker.table) card.append(html("p", { class: "note" }, describe(client.table.settings)));
    if (inviting) {
      const box = html("div");
      client.invitation().then((link) => fill(box, copyBox(link, say("invitation"))));
      card.append(html("p", {}, say("invite_explained")), box);
    }
    if (client.outage > 1000) card.append(html("p", { role: "alert" }, say("connection_lost")));
    const cancel = async () => {
      const isEmpty = client.checker.table?.players.length === 1;
      if (isEmpty && client instanceof Seat && client.isCurrent) await client.leave();
      const forget = client.closed || !client.checker.table;
      this.end();
      if (forget && this.#id) await discard(this.#id);
      location.replace("#");
    };
    card.append(button(say("cancel"), cancel));
    return card;
  }

  /** @param {Follower} client */
  #shelve(client) {
    const { table, closed } = client;
    const seat = client.checker.seat ?? 0;
    const verdict = findingOf(client)?.verdict ?? (closed ? "verified" : undefined);
    const opponent = table.players.length === 2 ? playerName(table, 1 - seat) : "";
    const summary = {
      id: this.#id,
      tableId: table.id,
      settings: table.settings,
      opponent,
      score: [table.score[seat], table.score[1 - seat]],
      forfeit: table.charged === undefined ? undefined : table.charged === seat ? "lost" : "won",
      verdict,
    };
    if (this.#shelved !== JSON.stringify(summary))
      shelve({ ...summary, closed: closed || verdict === "invalid", at: table.now });
    this.#shelved = JSON.stringify(summary);
  }
}
