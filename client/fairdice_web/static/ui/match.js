// A table on screen, for a seat or a spectator. All that it draws, dialogs included, is inside the container.

import { BAR, afterMoves } from "../core/backgammon/position.js";
import { sealCode } from "../core/dice.js";
import { Seat } from "../core/seat.js";
import { isTicketed } from "../core/ticket.js";
import { Board } from "./board.js";
import { connectionNotice } from "./connection.js";
import { pair } from "./dice.js";
import { button, fill, html, update } from "./dom.js";
import { doublesStory, findingOf, sealState, sealStory, sealTitle, verdictBox } from "./fairness.js";
import { say } from "./language.js";
import { Controls, resignPanel } from "./match/controls.js";
import { History } from "./match/history.js";
import { iconButton } from "./match/icons.js";
import { Panel } from "./match/panel.js";
import { PlayerBar } from "./match/player.js";
import { resultCard } from "./match/result.js";
import { setting, settingsPanel } from "./match/settings.js";
import { playSound, wakeSound } from "./match/sounds.js";
import { startCard, startNotice } from "./match/start.js";
import { rosette } from "./rosette.js";
import { copyBox } from "./sharing.js";
import { describe } from "./story.js";

const TICK_MS = 250;
const BANNER_MS = 1800;

export class MatchView {
  #outcome = html("div", { class: "outcome" });
  #banner = html("p", { class: "banner", "aria-hidden": "true" });
  #connection = html("p", { class: "offline", role: "alert" });
  #lastRoll = html("div", { class: "last-roll dice" });
  #crawford = html("strong", { class: "crawford", title: say("crawford_explained") }, say("crawford"));
  #mute = html("span");
  #seal = html("button", { type: "button", class: "seal", onclick: () => this.#explainSeal() });
  #history = new History();
  #panel = new Panel();
  #bannerTimer = 0;
  #ticker = setInterval(() => this.#players.forEach((player) => player.showClock()), TICK_MS);
  #listening = new AbortController();
  #usesKeyboard = false;
  #hasShownPlay = false;
  #element;
  #client;
  #story;
  /** @type {PlayerBar[]} */
  #players;
  #board;
  #controls;
  #resignButton;
  #onRematch;

  /** @param {Element} container @param {import("../core/spectator.js").Spectator} client
   * @param {import("./story.js").Story} story @param {() => void} onRematch */
  constructor(container, client, story, onRematch) {
    this.#client = client;
    this.#story = story;
    this.#onRematch = onRematch;
    const { refereed } = client.table.turns;
    const bottom = client.checker.seat ?? 0;
    const controls = client instanceof Seat ? new Controls(client, story, () => this.show()) : undefined;
    this.#controls = controls;
    this.#board = refereed ? new Board(bottom, controls && ((run) => this.#move(run))) : undefined;
    this.#players = [1 - bottom, bottom].map((seat) => new PlayerBar(client, seat));
    this.#resignButton = controls && this.#buttonToResign(controls, refereed ? "resign" : "leave");
    story.onBeat = (beat) => this.#accompany(beat);
    const listeners = {
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#key(event),
      onclick: wakeSound,
    };
    const parts = html("div", { class: "parts" }, this.#outcome, this.#table(), this.#side());
    this.#element = html(
      "div",
      { class: isTicketed(client) ? "match of-site" : "match", ...listeners },
      parts,
      this.#history.announcements,
      this.#panel.element,
    );
    fill(container, this.#element);
    wakeSound();
    new ResizeObserver(() => this.#measure()).observe(this.#element);
    const noteAttention = (/** @type {Event} */ event) => {
      if (event.type === "pointerdown" || !this.#element.matches(":focus-within")) this.#usesKeyboard = false;
    };
    for (const type of ["pointerdown", "focusin"])
      addEventListener(type, noteAttention, { capture: true, signal: this.#listening.signal });
  }

  end() {
    clearInterval(this.#ticker);
    this.#listening.abort();
  }

  show() {
    const [client, story, controls] = [this.#client, this.#story, this.#controls];
    const isOver = Boolean(client.failure) || client.closed;
    const finished = Boolean(client.failure) || (client.closed && !story.isBehind);
    this.#hasShownPlay ||= !isOver;
    if (!isOver) controls?.show();
    if (controls && this.#resignButton) controls.element.hidden = this.#resignButton.hidden = isOver;
    if (isOver && ["resign", "leave"].includes(this.#panel.showing)) this.#panel.close();
    const scene = this.#scene();
    this.#board?.flip(setting("flipped"));
    this.#board?.show(scene);
    update(this.#lastRoll, scene.rollKey, () => [
      scene.dice.length ? pair(scene.dice, scene.roller ?? 0) : say("no_rolls_yet"),
    ]);
    this.#crawford.hidden = !scene.crawford;
    for (const player of this.#players) player.show(scene);
    const notice = connectionNotice(client, !client.startBy);
    update(this.#connection, notice, () => [notice]);
    const start = startNotice(client);
    update(this.#outcome, [finished, findingOf(client)?.code, start], () =>
      finished || client.silence ? this.#ending() : start.length ? [startCard(start)] : [],
    );
    this.#showSeal(finished);
    this.#showMute();
    this.#history.show(story);
    this.#panel.refresh();
    this.#keepKeyboardInPlay();
  }

  #table() {
    const { table } = this.#client;
    const hasSeat = Boolean(this.#controls);
    const openSettings = () =>
      this.#panel.open("settings", () => settingsPanel({ hasBoard: table.turns.refereed, hasSeat }, () => this.show()));
    const heading = html(
      "div",
      { class: "match-heading" },
      html("h1", { class: "terms" }, describe(table.settings), !hasSeat && ` · ${say("watching")}`),
      this.#crawford,
      this.#mute,
      iconButton("settings", say("settings"), openSettings),
    );
    const stage = html("div", { class: "stage" }, this.#board?.element ?? this.#lastRoll, this.#banner);
    const [far, near] = this.#players.map(({ element }) => element);
    return html("section", { class: "table" }, this.#connection, heading, far, stage, near, this.#controls?.element);
  }

  #side() {
    const { table, checker } = this.#client;
    const watchLink = `${checker.intended.address}/#watch=${table.id}`;
    const share = () => this.#panel.open("share_watch", () => [copyBox(watchLink, say("share_watch"))]);
    const ended = () => table.games.map((game) => Boolean(game.ended));
    const buttons = html(
      "div",
      { class: "row" },
      button(
        say("doubles_question"),
        () => this.#panel.open("doubles_question", () => doublesStory(this.#client), ended),
        {
          "data-action": "doubles",
        },
      ),
      !isTicketed(this.#client) && button(say("share_watch"), share), // A site's table is shown only with a ticket.
      this.#resignButton,
    );
    return html("div", { class: "beside" }, this.#seal, this.#history.list, buttons);
  }

  /** @param {Controls} controls @param {string} title */
  #buttonToResign(controls, title) {
    const content = () => resignPanel(controls, () => this.#panel.close());
    const open = () => this.#panel.open(title, content, () => controls.resignations);
    return button(say(title), open, { "data-action": "resign" });
  }

  #explainSeal() {
    const client = this.#client;
    this.#panel.open(
      sealTitle(client),
      () => sealStory(client),
      () => sealState(client),
    );
  }

  /** The story's scene, with the moves that have been made on this device and not yet logged. */
  #scene() {
    const { table, checker } = this.#client;
    const { scene } = this.#story;
    const runs = this.#controls?.legalRuns;
    const moves = this.#controls?.draft.moves ?? [];
    if (!moves.length) return { ...scene, runs };
    const position = afterMoves(scene.position, Number(checker.seat), moves);
    return { ...scene, runs, position, unused: table.turns.toPlay?.unused(moves) };
  }

  /** @param {number[][]} run */
  #move(run) {
    const onBar = () => this.#scene().position[1 - Number(this.#client.checker.seat)][BAR];
    const before = onBar();
    this.#controls?.draft.add(run);
    playSound(onBar() > before ? "hit" : "move");
    this.#banner.textContent = "";
    this.show();
  }

  /** @param {import("./story.js").Beat} beat */
  #accompany({ line, sound, banner, ms }) {
    if (line) this.#history.announce(line);
    if (sound) playSound(sound);
    if (!banner) return;
    // It has a timer of its own, since less motion must not mean less time to read.
    this.#banner.textContent = banner();
    clearTimeout(this.#bannerTimer);
    this.#bannerTimer = setTimeout(() => (this.#banner.textContent = ""), Math.max(ms, BANNER_MS));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    this.#usesKeyboard = true;
    wakeSound();
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !this.#panel.showing;
    if (isPlain && ["u", "U", "Backspace"].includes(event.key)) this.#controls?.undo();
  }

  /** The table is as tall as what the page above it leaves of the screen. Far down a page, it has the whole screen. */
  #measure() {
    const top = Math.round(this.#element.getBoundingClientRect().top + scrollY);
    const above = `${top > 0 && top < innerHeight / 3 ? top : 0}px`;
    if (this.#element.style.getPropertyValue("--above") !== above)
      requestAnimationFrame(() => this.#element.style.setProperty("--above", above));
  }

  #showMute() {
    const isOn = setting("sound");
    const toggle = () => {
      setting("sound", !isOn);
      this.show();
      this.#mute.querySelector("button")?.focus();
    };
    update(this.#mute, isOn, () => [iconButton(isOn ? "sound" : "muted", say(isOn ? "mute" : "unmute"), toggle)]);
  }

  /** @param {boolean} finished */
  #showSeal(finished) {
    const client = this.#client;
    const finding = findingOf(client);
    const seal = (client.failure ? client.table.game.scheme.seal : this.#story.scene.seal) ?? "";
    const state = finding ? `caught_${finding.verdict}` : finished && client.closed ? "seal_checked" : "seal_tap";
    update(this.#seal, [seal, state], () => {
      const words = [
        html("strong", {}, say(sealTitle(client))),
        html("span", { class: "code" }, seal ? sealCode(seal) : "····-····"),
        html("small", {}, say(state)),
      ];
      return [rosette(seal), html("span", {}, ...words)];
    });
  }

  #ending() {
    const client = this.#client;
    // A site's page moves only for a player who has just been playing on it.
    if (!isTicketed(client) || (this.#controls && this.#hasShownPlay))
      queueMicrotask(() => this.#outcome.scrollIntoView({ block: "nearest" }));
    const closed = findingOf(client)?.verdict === "invalid" ? undefined : client.table.closed;
    if (!closed) return [verdictBox(client)];
    const rematch =
      this.#controls &&
      !isTicketed(client) &&
      html(
        "div",
        { class: "rematch" },
        button(say("rematch"), this.#onRematch, { class: "primary", "data-action": "rematch" }),
        !client.checker.intended.opening.computer && html("p", { class: "note" }, say("rematch_explained")),
      );
    return [resultCard(client, closed, rematch), verdictBox(client)];
  }

  /** When the focused point or button goes away, the next thing to press takes its place. */
  #keepKeyboardInPlay() {
    const { activeElement, body } = this.#element.ownerDocument;
    const isStranded = activeElement === body || this.#element.querySelector(".spot[aria-disabled=true]:focus");
    if (!this.#usesKeyboard || !isStranded) return;
    const next = this.#element.querySelector(".result h2, .spot.source, .controls .primary:enabled");
    if (next instanceof HTMLElement || next instanceof SVGElement) next.focus();
  }
}
