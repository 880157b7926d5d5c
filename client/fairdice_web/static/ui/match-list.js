// This device's matches. Each open one is watched for as long as the list is shown, so that what it says is true.

import { watch } from "../core/entrance.js";
import { seatOfWitness } from "../core/witness.js";
import { button, html, update } from "./dom.js";
import { language, nameOr, say } from "./language.js";
import { discard, shelve, shelved, summaryOf } from "./shelf.js";
import { describe } from "./story.js";
import { duration } from "./terms.js";

/** @typedef {import("./shelf.js").Summary} Summary */
/** @typedef {import("../core/spectator.js").Spectator} Spectator */

export class MatchList {
  open = html("section", { class: "card" });
  past = html("section", { class: "card" });
  /** @type {Map<string, {spectator?: Spectator, seat?: number, status: HTMLElement}>} By the witness's id. */
  #watched = new Map();
  #ended = false;
  #ticker = setInterval(() => this.#showStatuses(), 1000);

  /** @param {string} address */
  constructor(address) {
    for (const summary of shelved()) if (!summary.closed) this.#watch(address, summary);
    this.#show();
  }

  end() {
    this.#ended = true;
    clearInterval(this.#ticker);
    for (const { spectator } of this.#watched.values()) spectator?.close();
  }

  /** As a spectator, which leaves the seat and its witness to any other tab. @param {string} address @param {Summary} summary */
  async #watch(address, { id, tableId }) {
    /** @type {{spectator?: Spectator, seat?: number, status: HTMLElement}} */
    const watched = { status: html("span", { class: "status" }) };
    this.#watched.set(id, watched);
    const seat = (watched.seat = await seatOfWitness(id).catch(() => undefined));
    const onChange = () => {
      if (this.#ended || !isUpToDate(spectator)) return;
      const isStillOpen = shelved().some((one) => one.id === id && !one.closed);
      if (seat !== undefined && isStillOpen) shelve(summaryOf(id, spectator.table, seat));
      this.#show();
    };
    const spectator = (watched.spectator = await watch(address, tableId, { keepTrying: true, onChange }));
    if (seat !== undefined && !this.#ended) await spectator.open().catch(() => {}); // Its `failure` is shown.
    if (!this.#ended) this.#show();
  }

  #show() {
    const all = shelved();
    for (const [section, closed] of /** @type {const} */ ([
      [this.open, false],
      [this.past, true],
    ])) {
      const some = all.filter((one) => one.closed === closed);
      const lost = some.map(({ id }) => this.#isLost(id));
      section.hidden = !some.length;
      // The time is left out, so that a move does not redraw a link under a finger.
      update(section, [some.map((one) => ({ ...one, at: 0 })), lost], () =>
        section.hidden
          ? []
          : [
              html("h2", {}, say(closed ? "past" : "in_progress")),
              !closed && html("p", { class: "note" }, say("clocks_run")),
              html("ul", { class: "shelf" }, ...some.map((one) => this.#entry(one))),
            ],
      );
    }
    this.#showStatuses();
  }

  /** Whether it can never be played on, because the house or this browser no longer has it. @param {string} id */
  #isLost(id) {
    const { spectator, seat } = this.#watched.get(id) ?? {};
    const code = /** @type {any} */ (spectator?.failure)?.code;
    return Boolean(spectator) && (seat === undefined || code === "unknown_table");
  }

  #showStatuses() {
    for (const [id, { spectator, seat, status }] of this.#watched) {
      const words = this.#isLost(id) ? say("status_lost") : statusOf(spectator, Number(seat));
      update(status, words, () => [words]);
    }
  }

  /** @param {Summary} summary */
  #entry({ id, settings, opponent, opponentSeat, score, forfeit, result, closed, verdict, at }) {
    const hasOpponent = Boolean(opponent) || opponentSeat !== undefined;
    const name = hasOpponent ? nameOr(opponent, opponentSeat ?? 0) : say(closed ? "no_opponent" : "invitation");
    const ending = forfeit ? say(`${forfeit}_by_forfeit`) : result && say(`result_${result}`);
    const facts = [
      score.some(Boolean) && say("own_score", { own: score[0], other: score[1] }),
      describe(settings),
      new Date(at).toLocaleDateString(language(), { dateStyle: "medium" }),
      verdict ? say(`verdict_${verdict}`) : closed && hasOpponent && say("open_to_check"),
    ];
    const link = html(
      "a",
      { href: `#seat=${id}` },
      html("strong", {}, html("bdi", {}, name)),
      closed ? ending && html("span", { class: "status" }, ending) : this.#watched.get(id)?.status,
      html("small", {}, facts.filter(Boolean).join(" · ")),
    );
    const forget = () => confirm(say("forget_question")) && discard(id).then(() => this.#show());
    return html("li", {}, link, (closed || this.#isLost(id)) && button(say("forget"), forget));
  }
}

/** @param {Spectator} spectator */
function isUpToDate({ failure, closed, isCurrent, connected }) {
  return !failure && (closed || (isCurrent && connected));
}

/** @param {Spectator | undefined} spectator @param {number} seat this device's */
function statusOf(spectator, seat) {
  if (spectator?.failure) return say("status_unknown");
  if (!spectator || !isUpToDate(spectator))
    return say(Number(spectator?.outage) > 3000 ? "problem_unreachable" : "status_asking");
  const { players, waiting } = spectator.table;
  if (players.length < 2) return say("status_inviting");
  if (!waiting.length) return say("waiting_house");
  const isOurs = waiting.includes(seat);
  const left = Math.floor(Number(spectator.timeLeft(isOurs ? seat : 1 - seat)) / 1000) * 1000;
  return say(isOurs ? "status_your_turn" : "status_their_turn", { time: duration(left, 2) });
}
