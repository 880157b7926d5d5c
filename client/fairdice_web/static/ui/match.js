// A table on screen, for a seat or a spectator.

import { afterMoves, pips } from "../core/backgammon/position.js";
import { sealCode } from "../core/dice.js";
import { Seat } from "../core/seat.js";
import { Board } from "./board.js";
import { connectionNotice } from "./connection.js";
import { Controls } from "./controls.js";
import { pair } from "./dice.js";
import { button, html, update } from "./dom.js";
import { doublesStory, findingOf, sealStory, verdictBox } from "./fairness.js";
import { openDialog } from "./frame.js";
import { say } from "./language.js";
import { rosette } from "./rosette.js";
import { copyBox } from "./sharing.js";
import { clockFace, describe, outcome, playerName } from "./story.js";

export class MatchView {
  #verdict = html("div", { class: "outcome" });
  #banner = html("p", { class: "banner", "aria-hidden": "true" });
  #connection = html("p", { class: "offline", role: "alert" });
  #lastRoll = html("div", { class: "last-roll" });
  #players = [0, 1].map(() => html("div", { class: "player" }));
  #clocks = [0, 1].map(() => html("span", { class: "clock", role: "timer", title: say("clock_explained") }));
  #seal = html("button", {
    type: "button",
    class: "seal",
    onclick: () => this.#open("provably_fair", () => sealStory(this.#client)),
  });
  #history = html("ol", { class: "history", tabindex: 0, "aria-label": say("history") });
  #spoken = html("div", { class: "spoken", role: "log" });
  #told;
  /** @type {(() => void) | undefined} Keeps an open dialog up to date. */
  #refreshDialog;
  #client;
  #story;
  #board;
  #controls;
  #onRematch;

  /** @param {import("../core/spectator.js").Spectator} client @param {import("./story.js").Story} story @param {() => void} onRematch */
  constructor(client, story, onRematch) {
    this.#client = client;
    this.#story = story;
    this.#onRematch = onRematch;
    this.#told = story.told;
    const { table } = client;
    const bottom = client.checker.seat ?? 0;
    const controls = (this.#controls =
      client instanceof Seat ? new Controls(client, story, () => this.show()) : undefined);
    this.#board = table.turns.refereed ? new Board(bottom, (run) => controls?.move(run)) : undefined;
    this.leaveButton =
      controls &&
      button(say(table.turns.refereed ? "resign" : "leave"), () => controls.offerToResign(), {
        "data-action": "resign",
      });
    const watchLink = `${client.checker.intended.address}/#watch=${table.id}`;
    const onkeydown = (/** @type {KeyboardEvent} */ event) =>
      ["u", "Backspace"].includes(event.key) && controls?.undo();
    const stage = html("div", { class: "stage" }, this.#board?.element ?? this.#lastRoll, this.#banner);
    this.element = html(
      "div",
      { class: "match", onkeydown },
      html("h1", { class: "terms" }, describe(table.settings), !controls && ` · ${say("watching")}`),
      this.#verdict,
      html(
        "section",
        { class: "table" },
        this.#connection,
        this.#players[1 - bottom],
        stage,
        this.#players[bottom],
        controls?.element,
      ),
      html(
        "aside",
        {},
        this.#seal,
        this.#history,
        html(
          "div",
          { class: "row" },
          button(say("doubles_question"), () => this.#open("doubles_question", () => doublesStory(table)), {
            "data-action": "doubles",
          }),
          button(say("share_watch"), () => openDialog(say("share_watch"), copyBox(watchLink, say("share_watch")))),
          this.leaveButton,
        ),
      ),
      this.#spoken,
    );
    const ticking = setInterval(() => (this.element.isConnected ? this.#showClocks() : clearInterval(ticking)), 250);
  }

  show() {
    const [client, story, controls] = [this.#client, this.#story, this.#controls];
    const { table } = client;
    const finding = findingOf(client);
    const finished = Boolean(client.failure) || (client.closed && !story.isBehind);
    const draft = controls?.draft ?? [];
    const scene = { ...story.scene, position: afterMoves(story.scene.position, client.checker.seat ?? 0, draft) };
    if (!finished && !client.closed) controls?.show();
    if (controls && this.leaveButton) controls.element.hidden = this.leaveButton.hidden = finished || client.closed;
    this.#board?.show({
      ...scene,
      runs: controls?.legalRuns,
      unused: draft.length ? table.turns.toPlay?.unused(draft) : undefined,
    });
    update(this.#lastRoll, scene.rollKey, () => [
      scene.dice.length ? pair(scene.dice, scene.roller ?? 0) : say("no_rolls_yet"),
    ]);
    update(this.#banner, scene.banner, () => [scene.banner]);
    const notice = connectionNotice(client, true);
    update(this.#connection, notice, () => [notice]);
    update(this.#verdict, [finished, finding?.code], () => (finished || client.silence ? this.#outcome() : []));
    this.#players.forEach((element, seat) => this.#showPlayer(element, seat, scene));
    this.#showClocks();

    const seal = (client.failure ? table.game.scheme.seal : scene.seal) ?? "";
    const state = finding ? `caught_${finding.verdict}` : finished && client.closed ? "seal_checked" : "seal_tap";
    update(this.#seal, [seal, state], () => {
      const words = [
        html("strong", {}, say("provably_fair")),
        html("span", { class: "code" }, seal ? sealCode(seal) : "····-····"),
        html("small", {}, say(state)),
      ];
      return [rosette(seal), html("span", {}, ...words)];
    });
    update(this.#history, story.told, () =>
      story.lines.map(({ text, dice, seat }) => html("li", {}, text, dice && pair(dice, seat ?? 0))).reverse(),
    );
    for (const { text, dice } of story.lines.slice(story.lines.length - Math.min(story.told - this.#told, 6))) {
      this.#spoken.append(html("p", {}, `${text} ${dice?.join("-") ?? ""}`));
      if (this.#spoken.children.length > 8) this.#spoken.firstChild?.remove();
    }
    this.#told = story.told;
    this.#refreshDialog?.();
  }

  #outcome() {
    const client = this.#client;
    const { table } = client;
    scrollTo(0, 0);
    const closed = findingOf(client)?.verdict === "invalid" ? undefined : table.closed;
    if (!closed) return [verdictBox(client)];
    const [headline, cause] = outcome(table, closed);
    const again =
      this.#controls && button(say("rematch"), this.#onRematch, { class: "primary", "data-action": "rematch" });
    const summary = html("div", { class: "card" }, html("h2", {}, headline), html("p", {}, cause));
    summary.append(html("div", { class: "row" }, again, html("a", { class: "button", href: "#" }, say("to_lobby"))));
    if (again && !client.checker.intended.opening.computer)
      summary.append(html("p", { class: "note" }, say("rematch_explained")));
    if (document.documentElement.dataset.input === "keyboard")
      queueMicrotask(() => summary.querySelector("a")?.focus());
    return [summary, verdictBox(client)];
  }

  /** @param {HTMLElement} element @param {number} seat @param {import("./story.js").Scene} scene */
  #showPlayer(element, seat, { position, score }) {
    const { table, presence, closed, connected } = this.#client;
    const away = connected && !closed && !presence[seat];
    const count = pips(position[seat]);
    element.classList.toggle("on-turn", table.waiting.includes(seat));
    update(element, [away, count, score], () => [
      html("span", { class: `disc seat${seat}` }),
      html(
        "bdi",
        {},
        (seat === this.#client.checker.seat && !table.players[seat].name && say("you")) || playerName(table, seat),
      ),
      away && html("span", { class: "away" }, say("away")),
      html("span", { class: "pips" }, table.turns.refereed && say("pips", { count })),
      this.#clocks[seat],
      table.turns.refereed &&
        html("strong", { class: "score" }, html("span", { class: "spoken" }, `${say("score")} `), String(score[seat])),
    ]);
  }

  #showClocks() {
    const { table, closed, failure } = this.#client;
    this.#clocks.forEach((clock, seat) => {
      const left = this.#client.timeLeft(seat);
      if (closed || failure || left === undefined) return void (clock.textContent = "");
      const running = table.waiting.includes(seat);
      const reserve = Math.min(left, table.reserve[seat]);
      const delay = running && reserve > 0 && left > reserve ? `${Math.ceil((left - reserve) / 1000)} + ` : "";
      clock.textContent = delay + clockFace(table.settings.timing.reserveMs && reserve > 0 ? reserve : left);
      clock.classList.toggle("low", running && left < 20_000);
      clock.classList.toggle("held", !this.#client.clock.isRunning);
    });
  }

  /** @param {string} title @param {() => import("./dom.js").Child[]} content */
  #open(title, content) {
    const body = html("div");
    const dialog = openDialog(say(title), body);
    const { table } = this.#client;
    this.#refreshDialog = () => {
      const state = [table.games.length, table.game?.scheme.ready, table.closed, findingOf(this.#client)?.code];
      if (dialog.open) update(body, state, content);
    };
    this.#refreshDialog();
  }
}
