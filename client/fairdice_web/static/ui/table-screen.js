// One visit to a table: connects, shows whichever screen fits, and explains whatever goes wrong.

import { Finding } from "../core/bytes.js";
import { resume } from "../core/entrance.js";
import { Seat } from "../core/seat.js";
import { browserWitness } from "../core/witness.js";
import { button, fill, html, update } from "./dom.js";
import { findingOf, verdictBox } from "./fairness.js";
import { say } from "./language.js";
import { MatchView } from "./match.js";
import { problem } from "./problem.js";
import { opponentLeft, rematchOffer } from "./rematch.js";
import { rosette } from "./rosette.js";
import { copyBox } from "./sharing.js";
import { discard, shelve, summaryOf } from "./shelf.js";
import { Story } from "./story.js";
import { termsOf } from "./terms.js";

/** @typedef {import("../core/spectator.js").Spectator} Follower */
/** @typedef {(options: any) => Promise<Follower>} WayIn */

export class TableScreen {
  /** @type {Follower | undefined} */
  client;
  /** @type {Follower | undefined} The closed table, while this one waits for a rematch. */
  #previous;
  #offer = html("p", { class: "rematch-offer", role: "status" });
  #listening = new AbortController();
  /** @type {MatchView | undefined} */
  #view;
  #match = html("div");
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
    fill(main, this.#offer, this.#screen);
    addEventListener("visibilitychange", () => this.#show(), { signal: this.#listening.signal });
    scrollTo(0, 0);
  }

  /** @param {WayIn} wayIn @param {{takeOver?: boolean, houseKey?: string}} [options] */
  async begin(wayIn, { takeOver, houseKey } = {}) {
    const witness = this.#id ? browserWitness(this.#id, { takeOver }) : undefined;
    const onEvent = this.#story.tell.bind(this.#story);
    try {
      this.client = await wayIn({
        witness,
        houseKey,
        keepTrying: true,
        stayAfterClose: true,
        onEvent,
        onChange: () => this.#show(),
      });
      if (this.#ended) return;
      await this.client.open();
      this.#open = true;
    } catch (error) {
      if (!this.client) fill(this.#screen, problem(error, this.#actions.retry));
    }
    this.#show();
  }

  /** Stays at the table that a rematch is to follow, to learn whether the opponent does. @param {string} id of its witness */
  async stayAt(id) {
    const options = { witness: browserWitness(id), stayAfterClose: true, onChange: () => this.#show() };
    this.#previous = await resume(options);
    if (!this.#ended) await this.#previous.open().catch(() => {}); // The offer stands without it.
  }

  end() {
    this.#ended = true;
    this.#listening.abort();
    this.client?.close();
    this.#previous?.close();
  }

  /** The house seats a guest only while both are connected. So whoever waits for the other disconnects when out of
   * sight, and nobody's clock runs in a match that they have not seen begin. */
  #stepAway() {
    this.end();
    this.#listening = new AbortController();
    addEventListener("visibilitychange", () => this.#actions.retry(), { signal: this.#listening.signal });
  }

  #show() {
    const { client } = this;
    if (!client || this.#ended) return;
    const { failure, checker } = client;
    const { table } = checker;
    const accused = failure instanceof Finding && failure.verdict !== "unreadable";
    if (table && this.#id && (!failure || accused)) this.#shelve(client);
    if (document.hidden && !failure && (this.#isInviting(client) || isHeld(client))) return this.#stepAway();
    if (table && this.#previous && !this.#previous.failure) return this.#previous.close(); // Which shows again.
    const offer = this.#previous && !table && !failure ? opponentLeft(this.#previous) : rematchOffer(client);
    update(this.#offer, offer, () => [offer]);
    if (failure && !accused) {
      update(this.#screen, "problem", () => [problem(failure, this.#actions.retry)]);
    } else if (table?.games.length && (this.#open || failure || this.#hasWaitedOffline(client))) {
      this.#story.viewer = checker.seat;
      this.#story.live = true;
      const view = (this.#view ??= new MatchView(
        this.#match,
        client,
        this.#story,
        () => client instanceof Seat && this.#actions.rematch(client),
      ));
      update(this.#screen, "match", () => [this.#match]);
      view.show();
    } else if (failure) {
      update(this.#screen, "caught", () => [html("div", { class: "narrow" }, verdictBox(client))]);
    } else if (client.closed) {
      update(this.#screen, "closed", () => [problem({ code: "nobody_came" })]);
    } else {
      update(
        this.#screen,
        ["waiting", this.#open, this.#isInviting(client), isHeld(client), client.connected, client.outage > 1000],
        () => [this.#waiting(client)],
      );
    }
  }

  /** @param {Follower} client @returns {client is Seat} */
  #isInviting(client) {
    const { intended, table } = client.checker;
    const isEmpty = table?.players.length === 1 && !table.closed;
    return this.#open && isEmpty && intended.opening.type === "create" && !intended.opening.computer;
  }

  /** With the house away, the match is shown from the witness alone. @param {Follower} client */
  #hasWaitedOffline(client) {
    return Boolean(this.#view) || client.outage > 1000;
  }

  /** @param {Follower} client */
  #waiting(client) {
    const { opening = {} } = client.checker.intended;
    const inviting = this.#isInviting(client);
    const isWaiting = client.connected && opening.type !== "create";
    const awaited = isHeld(client) ? "waiting_friend" : `waiting_${opening.type}`;
    const title = inviting ? "invite_title" : isWaiting ? awaited : "connecting";
    const card = html("div", { class: "card centred narrow" }, rosette(""), html("h1", {}, say(title)));
    const settings = client.checker.table?.settings ?? (client.connected && opening.settings);
    if (settings) card.append(html("p", { class: "note" }, termsOf(settings)));
    if (inviting) {
      const box = html("div");
      client.invitation().then((link) => fill(box, copyBox(link, say("invitation"))));
      card.append(html("p", {}, say("invite_explained")), box);
    }
    if (isHeld(client)) card.append(html("p", { role: "status" }, say("creator_away")));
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
    const summary = summaryOf(this.#id, client.table, client.checker.seat ?? 0);
    const verdict = findingOf(client)?.verdict ?? (client.closed ? "verified" : undefined);
    const state = JSON.stringify({ ...summary, verdict, at: 0 });
    if (this.#shelved !== state) shelve({ ...summary, verdict, closed: summary.closed || verdict === "invalid" });
    this.#shelved = state;
  }
}

/** Whether the house keeps this guest waiting, because the invitation's creator is away. @param {Follower} client */
function isHeld({ connected, checker }) {
  return connected && checker.intended.opening?.type === "join" && !checker.welcome;
}
