// All that has happened, in one list with the newest at the bottom, where the view stays.

import { MASTER } from "../../core/scene/state.js";
import { button, html, update } from "../dom.js";
import { language, say } from "../language.js";
import { inline, isolated, memberName, memberTag, nameIn } from "./names.js";
import { hiddenRoll, openRoll, revealedRoll } from "./roll-rows.js";
import { droppedRound, landedRound } from "./rounds.js";
import { turnLines } from "./turn.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {import("../dom.js").Child} Child */

const AT_A_TIME = 60;
const NEAR_END_PX = 40;
const NOT_SHOWN = ["founded", "revealing", "drawn", "landing", "unveiling", "dropping", "paused", "signed"];
const OPENS_WITH_ITS_MEMBER = ["thrown", "hid", "declared"];

export class Feed {
  /** @type {Message[]} Those with a row. Each has the `sheets` of its time, and may have a `roll`. */
  #events = [];
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<string, number>} When each hidden roll was made. */
  #hiddenAt = new Map();
  /** @type {Message} */
  #sheets = {};
  #read = 0;
  #throws = 0;
  #first = -1;
  #restingAt = 0;
  #list = html("ol", { class: "feed" });
  #earlier = button(say("show_earlier"), () => this.#showEarlier(), { "data-action": "earlier" });
  #spoken = html("p", { class: "spoken", role: "status" });
  #member;

  /** @param {import("../../core/scene/member.js").Member} member @param {HTMLElement} foot what follows the newest row */
  constructor(member, foot) {
    this.#member = member;
    const content = html("div", {}, this.#earlier, this.#list, foot);
    this.element = html(
      "div",
      { class: "scroller", tabindex: 0, role: "group", "aria-label": say("tab_table") },
      content,
      this.#spoken,
    );
  }

  show() {
    const known = this.#events.length;
    const wasAtEnd = this.element.scrollTop >= this.#restingAt - NEAR_END_PX;
    this.#readNewEvents();
    const isFirstShowing = this.#first < 0;
    if (isFirstShowing) this.#first = Math.max(0, this.#events.length - AT_A_TIME);
    this.#earlier.hidden = this.#first === 0;
    const { scene } = this.#member;
    const names = scene.members.map(({ name }) => name).join("\n");
    for (let at = this.#first; at < this.#events.length; at++) {
      const event = this.#events[at];
      const row = this.#rows.get(event.n) ?? this.#addRow(at);
      const state = event.type === "hid" ? this.#rollState(event.roll) : scene.rounds[event.round - 1]?.turns.length;
      update(row, [names, state], () => this.#draw(event, this.#events[at - 1]));
    }
    if (!isFirstShowing) this.#bringUp(this.#events.slice(known), wasAtEnd);
  }

  /** @param {Message[]} news @param {boolean} wasAtEnd */
  #bringUp(news, wasAtEnd) {
    const newest = this.#rows.get(this.#events.at(-1)?.n);
    if (news.length || this.#spoken.textContent) update(this.#spoken, newest?.innerText, () => [newest?.innerText]);
    const isOwn = news.some(({ seat }) => seat === this.#member.number);
    if (!news.length || !(wasAtEnd || isOwn)) return;
    this.element.scrollTop = 0; // Which is the end.
    // A story may be taller than the screen, and is read from its start.
    if (news.at(-1)?.type === "landed") newest?.scrollIntoView({ block: "start" });
    this.#restingAt = this.element.scrollTop;
  }

  #readNewEvents() {
    const { log, rolls } = this.#member.scene;
    for (; this.#read < log.length; this.#read++) {
      const event = JSON.parse(log[this.#read]);
      const roll = event.entry && JSON.parse(event.entry).roll;
      if (event.type === "hid") this.#hiddenAt.set(roll, event.at);
      if (event.type === "mustered") this.#sheets = event.sheets;
      const thrown = event.type === "thrown" && rolls.thrown[this.#throws++];
      if (!NOT_SHOWN.includes(event.type)) this.#events.push(thrown || { ...event, roll, sheets: this.#sheets });
    }
  }

  /** @param {number} at */
  #addRow(at) {
    const { n, type } = this.#events[at];
    const row = html("li", { "data-event": type });
    const previous = this.#rows.get(this.#events[at - 1]?.n);
    if (previous) previous.after(row);
    else this.#list.prepend(row);
    this.#rows.set(n, row);
    return row;
  }

  #showEarlier() {
    this.#first = Math.max(0, this.#first - 2 * AT_A_TIME);
    this.show();
  }

  /** The game master's device asks to see each withheld roll that has a row. @param {string} roll */
  #rollState(roll) {
    const member = this.#member;
    const isRevealed = Boolean(member.scene.journal.rolls.get(roll)?.opening);
    if (member.number === MASTER && !isRevealed) member.askToShow(roll);
    return [isRevealed, member.shown.has(roll)];
  }

  /** @param {Message} event @param {Message} [previous] @returns {Child[]} */
  #draw(event, previous) {
    const { scene, checker } = this.#member;
    const date = new Date(event.at);
    const isNewDay = !previous || new Date(previous.at).toDateString() !== date.toDateString();
    const time = html(
      "time",
      { datetime: date.toISOString() },
      date.toLocaleTimeString(language(), { timeStyle: "short" }),
    );
    const hasMember = OPENS_WITH_ITS_MEMBER.includes(event.type);
    const [heading, ...body] = this.#content(event);
    return [
      isNewDay && html("p", { class: "day" }, date.toLocaleDateString(language(), { dateStyle: "full" })),
      html("p", { class: "byline" }, html("span", {}, hasMember ? memberTag(scene, event.seat) : heading), time),
      ...body,
      !previous && scene.foreignKey && html("p", { class: "flag", "data-flag": "foreign_key" }, say("foreign_key")),
      checker.unvouched.has(event.n) && html("p", { class: "flag", "data-flag": "unvouched" }, say("unvouched")),
    ];
  }

  /** The words of the row's first line, and then the rest of it. @param {Message} event @returns {Child[]} */
  #content(event) {
    const member = this.#member;
    const { scene } = member;
    const round = scene.rounds[event.round - 1];
    const named = (/** @type {number} */ seat) => memberName(scene, seat);
    switch (event.type) {
      case "thrown":
        return ["", openRoll(event)];
      case "hid":
        return ["", hiddenRoll(member, event.roll)];
      case "revealed": {
        const when = new Date(Number(this.#hiddenAt.get(event.roll))).toLocaleString(language(), {
          dateStyle: "medium",
          timeStyle: "short",
        });
        const opening = scene.journal.rolls.get(event.roll)?.opening;
        return [say("feed_revealed"), opening && revealedRoll(opening, when)];
      }
      case "declared":
        return ["", declaration(event.sheets, event.declaration)];
      case "mustered": {
        const everyone = [...(event.sheets.heroes ?? []), ...(event.sheets.foes ?? [])];
        return [say("feed_mustered", { names: everyone.map(({ name }) => inline(name)).join(", ") || "—" })];
      }
      case "landed":
        return [say("feed_landed", { number: event.round }), ...landedRound(member, round)];
      case "unveiled":
        return [say("feed_unveiled", { number: event.round }), ...turnLines(round.sheets, event.turn)];
      case "dropped":
        return [say("feed_dropped", { number: event.round }), ...droppedRound(event)];
      case "renamed":
        return [
          say("feed_renamed", {
            who: named(event.seat),
            seat: event.member || say("master_short"),
            name: inline(event.name),
          }),
        ];
      case "removed":
        return [
          say(event.heir ? "feed_given_back" : "feed_removed", {
            who: named(event.heir ?? event.member),
            seat: event.member,
          }),
        ];
      case "admitting":
        return [say(event.open ? "feed_admitting" : "feed_not_admitting")];
      default:
        return [say(`feed_${event.type}`, { number: event.round, who: named(event.seat ?? MASTER) })];
    }
  }
}

/** @param {Message} sheets @param {Message} declared */
function declaration(sheets, { hero, text, spell }) {
  return html(
    "p",
    {},
    html("strong", {}, isolated(nameIn(sheets, hero))),
    ": ",
    isolated(text ?? say("is_ready")),
    spell && html("small", {}, " ", isolated(spell.name), ` ${spell.dice}`),
  );
}
