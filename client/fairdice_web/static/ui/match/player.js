// One player's name, pips, clock and score.

import { pips } from "../../core/backgammon/position.js";
import { html, update } from "../dom.js";
import { say } from "../language.js";
import { clockFace, playerName } from "../story.js";
import { playSound } from "./sounds.js";

const LOW_MS = 20_000;

export class PlayerBar {
  element = html("div", { class: "player" });
  #clock = html("span", { class: "clock", role: "timer", title: say("clock_explained") });
  #client;
  #seat;

  /** @param {import("../../core/spectator.js").Spectator} client @param {number} seat */
  constructor(client, seat) {
    this.#client = client;
    this.#seat = seat;
  }

  /** @param {import("../story.js").Scene} scene */
  show({ position, score }) {
    const seat = this.#seat;
    const { table, presence, closed, connected, checker } = this.#client;
    const away = connected && !closed && !presence[seat];
    const count = pips(position[seat]);
    this.element.classList.toggle("on-turn", table.waiting.includes(seat) && !this.#client.startBy);
    update(this.element, [away, count, score], () => [
      html("span", { class: `disc seat${seat}` }),
      html(
        "span",
        { class: "who" },
        html("bdi", {}, playerName(table, seat)),
        seat === checker.seat && html("small", {}, say("own_seat")),
        away && html("small", { class: "away" }, say("away")),
      ),
      html("span", { class: "pips" }, table.turns.refereed && say("pips", { count })),
      this.#clock,
      table.turns.refereed &&
        html("strong", { class: "score" }, html("span", { class: "spoken" }, `${say("score")} `), String(score[seat])),
    ]);
    this.showClock();
  }

  showClock() {
    const [client, seat, clock] = [this.#client, this.#seat, this.#clock];
    const { table } = client;
    const left = client.timeLeft(seat);
    if (client.closed || client.failure || left === undefined) return void (clock.textContent = "");
    const running = table.waiting.includes(seat) && !client.startBy;
    const reserve = Math.min(left, table.reserve[seat]);
    const delay = running && reserve > 0 && left > reserve ? `${Math.ceil((left - reserve) / 1000)} + ` : "";
    const face = delay + clockFace(reserve > 0 ? reserve : left);
    if (clock.textContent !== face) clock.textContent = face;
    // Where a whole turn is short, only its second half counts as low.
    const isLow = running && left < Math.min(LOW_MS, table.left[seat] / 2 + table.reserve[seat]);
    if (isLow && seat === client.checker.seat && !clock.classList.contains("low")) playSound("lowTime");
    clock.classList.toggle("low", isLow);
    clock.classList.toggle("held", !client.clock.isRunning);
  }
}
