// The game master sees a round's dice, tells its story, sees what the house would make of that, and lands it.

import { parsed } from "../../core/shapes.js";
import { button, fill, html } from "../dom.js";
import { say } from "../language.js";
import { fieldsOf, form, tick } from "./form.js";
import { inline, isolated, nameIn } from "./names.js";
import { AS_ROLLED, abilityList, claimsOf, kindsFor, rowFields } from "./story-rows.js";
import { turnLines } from "./turn.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {import("../../core/scene/round.js").Round} Round */

const PAUSE_MS = 250; // In typing, before the preview is asked for.

export class Story {
  #dice = html("div", { "data-list": "dice" });
  #rows = html("div");
  #veils = html("details");
  #preview = html("div", { "data-list": "preview", "aria-live": "polite" });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #story;
  #member;
  #round;

  /** @param {import("../../core/scene/member.js").Member} member @param {() => void} landed */
  constructor(member, landed) {
    this.#member = member;
    const round = (this.#round = /** @type {Round} */ (member.scene.roundInFlight));
    const { story = "", rows = [], veiled = [] } = parsed(sessionStorage.getItem(this.#draftKey) ?? "") ?? {};
    this.#story = html("textarea", { name: "story", rows: 4, maxlength: 4000, dir: "auto" }, story);
    this.#rows.append(...rows.map((/** @type {Message} */ row) => rowFields(round, row)));
    const add = (/** @type {string} */ kind) => {
      this.#rows.append(rowFields(round, { kind }));
      this.#changed();
    };
    const veil = (/** @type {string} */ hero) =>
      tick(isolated(nameIn(round.sheets, hero)), { name: hero, checked: veiled.includes(hero) });
    fill(
      this.#veils,
      html("summary", {}, say("veil_title")),
      html("p", { class: "note" }, say("veil_explained")),
      ...round.actors.map(veil),
    );
    this.#veils.open = veiled.length > 0;
    this.element = form(
      { class: "stack scene-form", "data-form": "story", oninput: () => this.#changed() },
      () => this.#land().then(landed),
      html("h3", {}, say("dice_title")),
      this.#dice,
      html("label", {}, say("label_story"), this.#story),
      this.#rows,
      abilityList(round),
      html(
        "p",
        { class: "row" },
        ...kindsFor(round).map((kind) => button(say(`add_${kind}`), () => add(kind), { "data-action": `add-${kind}` })),
      ),
      round.actors.length > 0 && this.#veils,
      html("h3", {}, say("preview_title")),
      this.#preview,
      html("button", { class: "primary wide", "data-action": "land" }, say("land")),
      html("p", { class: "note" }, say("land_explained")),
    );
    // Enter in a field must not publish the round.
    this.element.onkeydown = ({ key, target }) => !(key === "Enter" && target instanceof HTMLInputElement);
    this.#showPreview();
  }

  /** A draft outlives a reload, and goes with its tab. */
  get #draftKey() {
    return `fairdice story ${this.#round.lock.roundId}`;
  }

  get #draft() {
    const story = this.#story.value.toWellFormed().replace(/[^\n\P{Cc}]|[\u202a-\u202e\u2066-\u2069]/gu, " ");
    return {
      story: story.trim(),
      rows: [...this.#rows.children].map(fieldsOf),
      veiled: Object.keys(fieldsOf(this.#veils)),
    };
  }

  #changed() {
    sessionStorage.setItem(this.#draftKey, JSON.stringify(this.#draft));
    clearTimeout(this.#timer);
    this.#preview.ariaBusy = "true";
    this.#timer = setTimeout(() => this.#showPreview(), PAUSE_MS);
  }

  async #showPreview() {
    const timer = this.#timer;
    const { sheets } = this.#round;
    try {
      const { dice, turn } = (await this.#rehearse(this.#draft)).rehearsal;
      if (timer !== this.#timer) return; // A later draft is on its way.
      if (!this.#dice.firstChild) fill(this.#dice, diceNotes(this.#round, dice));
      const lines = turnLines(sheets, turn);
      fill(this.#preview, ...(lines.some(Boolean) ? lines : [html("p", { class: "note" }, say("preview_empty"))]));
      if (turn.corrections.dropped) this.#preview.append(html("p", { class: "flag" }, say("preview_dropped")));
    } catch {
      fill(this.#preview, html("p", { class: "flag" }, say("refusal_bad_claims")));
    }
    this.#preview.ariaBusy = "false";
  }

  /** A wound with no amount claims what was rolled, so that it needs no correction.
   * @param {{story: string, rows: Record<string, string>[]}} draft */
  async #rehearse({ story, rows }) {
    const claims = claimsOf(this.#round, story, rows);
    if (claims.wounds) {
      const { wounds } = (await this.#member.rehearse(claims)).turn;
      for (const [at, wound] of claims.wounds.entries())
        if (wound.amount === AS_ROLLED) wound.amount = wounds[at].amount;
    }
    return { claims, rehearsal: await this.#member.rehearse(claims) };
  }

  async #land() {
    const draft = this.#draft;
    const { claims, rehearsal } = await this.#rehearse(draft);
    await this.#member.land(claims, draft.veiled, rehearsal);
    sessionStorage.removeItem(this.#draftKey);
  }
}

/** @param {Round} round @param {Message} dice as the house gave them */
function diceNotes({ sheets, declarations }, { heroes, foes, deathSaves }) {
  const item = (/** @type {string} */ key, /** @type {(string | false | undefined)[]} */ lines) =>
    html(
      "li",
      {},
      html(
        "div",
        {},
        html("strong", {}, isolated(nameIn(sheets, key))),
        ...lines.map((line) => line && html("p", {}, line)),
      ),
    );
  const listed = (/** @type {number[]} */ numbers) => numbers.join(", ");
  const hero = (/** @type {Message} */ { id, d20s, weapon, ...damage }) => {
    const { text, spell } = declarations.find((one) => one.hero === id) ?? {};
    const { working } = sheets.heroes.find((one) => one.id === id) ?? {};
    const spells = Object.entries({ spell, working }).map(
      ([means, one]) => one && say("note_spell", { name: inline(one.name || one.dice), amount: damage[means] }),
    );
    return item(id, [
      text && `“${inline(text)}”`,
      say("note_d20s", { dice: listed(d20s) }),
      say("note_weapon", { dice: listed(weapon) }),
      ...spells,
    ]);
  };
  const blow = (/** @type {Message} */ { total, damage, hits }) => {
    const names = hits.map((/** @type {string} */ id) => inline(nameIn(sheets, id))).join(", ");
    return say(names ? "note_blow" : "note_blow_misses", { total, damage, names });
  };
  const foe = (/** @type {Message} */ { ref, blows, saves }) =>
    item(ref, [...blows.map(blow), saves.length > 0 && say("note_saves", { dice: listed(saves) })]);
  const saves = Object.entries(deathSaves).map(([id, die]) => item(id, [say("note_death_save", { die })]));
  return html("ul", { class: "entries notes" }, ...heroes.map(hero), ...foes.map(foe), ...saves);
}
