// One visit to a table: connects, shows whichever screen fits, and explains whatever goes wrong.

import { Refused } from "../core/refused.js";
import { needsOwnProgram } from "../core/settings.js";
import { Finding } from "../core/bytes.js";
import { resume } from "../core/entrance.js";
import { Seat } from "../core/seat.js";
import { isTicketed } from "../core/ticket.js";
import { browserWitness } from "../core/witness.js";
import { button, fill, html, update } from "./dom.js";
import { verdictBox } from "./fairness.js";
import { say } from "./language.js";
import { MatchView } from "./match.js";
import { problem } from "./problem.js";
import { opponentLeft, rematchOffer } from "./rematch.js";
import { rosette } from "./rosette.js";
import { copyBox } from "./sharing.js";
import { Story } from "./story.js";
import { termsOf } from "./terms.js";

/** @typedef {import("../core/spectator.js").Spectator} Follower */
/** @typedef {(options: any) => Promise<Follower>} WayIn */
/** @typedef {import("./problem.js").Retry} Retry */
/**
 * @typedef {object} Visit
 * @property {WayIn} wayIn
 * @property {boolean} [byTicket]
 * @property {string} [houseKey] The only key to trust. The player is not offered another.
 * @property {string} [after] The witness of the closed table that this one is a rematch of.
 * @property {(seat: Seat) => void} [rematch]
 * @property {(forget: boolean) => void} [cancel] The player has given up waiting. `forget` if there is nothing to keep.
 */

export class TableScreen {
  /** @type {Follower | undefined} */
  client;
  /** @type {(Error & {code?: string}) | undefined} Why the table cannot be shown. It accuses nobody. */
  problem;
  showsMatch = false;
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
  #visit;
  #listener;

  /** @param {HTMLElement} container @param {Visit} visit
   * @param {{retry: (options?: Retry) => void, onShown: () => void}} listener */
  constructor(container, visit, listener) {
    this.#visit = visit;
    this.#listener = listener;
    fill(container, this.#offer, this.#screen);
    addEventListener("visibilitychange", () => this.#show(), { signal: this.#listening.signal });
  }

  /** Whether the player has been shown how the table ended, or that the house was caught. */
  get showsEnding() {
    const { client } = this;
    return Boolean(client && !this.problem && (client.failure || (client.closed && !this.#story.isBehind)));
  }

  /** @param {Retry} [options] */
  async begin(options) {
    const { wayIn, after, houseKey } = this.#visit;
    /** @type {Story["tell"]} */
    const onEvent = (event, table) => {
      if (needsOwnProgram(table.settings.rules)) throw new Refused("own_program");
      this.#story.tell(event, table);
    };
    if (after) this.#stayAt(after);
    try {
      const onChange = () => this.#show();
      this.client = await wayIn({ houseKey, ...options, keepTrying: true, stayAfterClose: true, onEvent, onChange });
      if (this.#ended) return;
      await this.client.open();
      this.#open = true;
    } catch (error) {
      if (!this.client) this.problem = /** @type {Error} */ (error);
    }
    this.#show();
  }

  end() {
    this.#ended = true;
    this.#listening.abort();
    this.#view?.end();
    this.client?.close();
    this.#previous?.close();
  }

  /** Stays at the table that a rematch is to follow, to learn whether the opponent does. @param {string} id of its witness */
  async #stayAt(id) {
    const options = { witness: browserWitness(id), stayAfterClose: true, onChange: () => this.#show() };
    this.#previous = await resume(options);
    if (!this.#ended) await this.#previous.open().catch(() => {}); // The offer stands without it.
  }

  /** The house seats a guest only while both are connected. So whoever waits for the other disconnects when out of
   * sight, and nobody's clock runs in a match that they have not seen begin. */
  #stepAway() {
    this.end();
    this.#listening = new AbortController();
    addEventListener("visibilitychange", () => this.#listener.retry(), { signal: this.#listening.signal });
  }

  #show() {
    if (this.#ended) return;
    const { client } = this;
    const failure = client?.failure;
    if (failure && !(failure instanceof Finding && failure.verdict !== "unreadable")) this.problem = failure;
    this.showsMatch = false;
    if (this.problem) {
      const byTicket = this.#visit.byTicket || (client && isTicketed(client));
      const retry = this.#visit.houseKey && this.problem.code === "untrusted_house" ? undefined : this.#listener.retry;
      update(this.#offer, "", () => []);
      update(this.#screen, "problem", () => [problem(this.problem, retry, undefined, byTicket)]);
    } else if (client) this.#showTable(client);
    this.#listener.onShown();
    if (client && document.hidden && !failure && (this.#isInviting(client) || isHeld(client))) this.#stepAway();
  }

  /** @param {Follower} client */
  #showTable(client) {
    const { failure, checker } = client;
    const { table } = checker;
    if (table && this.#previous && !this.#previous.failure) return this.#previous.close(); // Which shows again.
    const offer = this.#previous && !table && !failure ? opponentLeft(this.#previous) : rematchOffer(client);
    update(this.#offer, offer, () => [offer]);
    if (table?.games.length && (this.#open || failure || this.#hasWaitedOffline(client))) {
      this.#story.viewer = checker.seat;
      this.#story.live = this.showsMatch = true;
      const rematch = () => client instanceof Seat && this.#visit.rematch?.(client);
      const view = (this.#view ??= new MatchView(this.#match, client, this.#story, rematch));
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
    const isWaiting = client.connected && !["create", "enter"].includes(opening.type);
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
    if (client.outage > 1000) card.append(html("p", { role: "alert" }, outageNotice(client)));
    const cancel = async () => {
      const isEmpty = client.checker.table?.players.length === 1;
      if (isEmpty && client instanceof Seat && client.isCurrent) await client.leave();
      const forget = client.closed || !client.checker.table;
      this.end();
      this.#visit.cancel?.(forget);
    };
    if (!isTicketed(client)) card.append(button(say("cancel"), cancel));
    return card;
  }
}

/** Whether the house keeps this guest waiting, because the invitation's creator is away. @param {Follower} client */
function isHeld({ connected, checker }) {
  return connected && checker.intended.opening?.type === "join" && !checker.welcome;
}

/** A browser does not tell a page why a socket was refused, and on a new site a missing --origin is the usual cause.
 * @param {Follower} client */
function outageNotice({ checker: { hellos, intended } }) {
  const { origin } = location;
  if (hellos.length || URL.parse(intended.address)?.origin === origin) return say("connection_lost");
  return say("never_reached", { house: intended.address, origin });
}
