// The round in hand: declaring, the lock, the wait for its beacon, and then the story.

import { MASTER } from "../../core/scene/state.js";
import { field, html, update } from "../dom.js";
import { say } from "../language.js";
import { actionButton, form, formDialog } from "./form.js";
import { inline, isolated } from "./names.js";
import { diceField, pair, spellIn } from "./sheet-forms.js";
import { Story } from "./story.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */
/** @typedef {import("../../core/shapes.js").Message} Message */

export class RoundPanel {
  element = html("section", { class: "card", "data-list": "round" });
  #status = html("div");
  #member;
  #openTable;

  /** @param {Member} member @param {() => void} openTable */
  constructor(member, openTable) {
    this.#member = member;
    this.#openTable = openTable;
  }

  show() {
    const member = this.#member;
    const { scene, number } = member;
    const stage = stageOf(member);
    const title = () => html("h2", {}, say("round_number", { number: roundNumber(member) }));
    const own = stage === "declaring" ? heroesOf(member).map(({ id, name }) => [id, name]) : [];
    this.element.hidden = stage === "closed";
    this.element.dataset.stage = stage;
    update(this.element, [stage, roundNumber(member), own], () => [
      title(),
      ...own.map(([id, name]) => this.#declaration(id, name)),
      this.#status,
      stage === "drawn" && number === MASTER && new Story(member, this.#openTable).element,
    ]);
    const waiting = scene.sheets.heroes.filter(({ id }) => !scene.declarations.has(id)).map(({ name }) => inline(name));
    const text =
      stage === "declaring"
        ? declaringText(member, waiting)
        : stage === "drawn" && number === MASTER
          ? ""
          : roundPrompt(member).text;
    update(this.#status, [stage, text], () => [
      html("p", {}, text),
      ...(number === MASTER ? this.#controls(stage, waiting) : []),
    ]);
  }

  /** @param {string} stage @param {string[]} waiting the heroes who have not declared */
  #controls(stage, waiting) {
    const member = this.#member;
    const { heroes, foes } = member.scene.sheets;
    const lock = () =>
      waiting.length
        ? formDialog(
            say("lock"),
            say("lock_anyway"),
            () => member.lock(),
            html("p", {}, say("lock_without", { names: waiting.join(", ") })),
          )
        : member.lock();
    const drop = () =>
      formDialog(
        say("drop_round"),
        say("drop_round"),
        () => member.drop().then(this.#openTable),
        html("p", {}, say("drop_explained")),
      );
    if (stage === "overdue") return [actionButton(say("drop_round"), drop, { class: "danger", "data-action": "drop" })];
    if (stage !== "declaring" || !(heroes.length + foes.length)) return [];
    return [
      actionButton(say("lock"), lock, { class: "primary wide", "data-action": "lock" }),
      html("p", { class: "note" }, say("lock_explained")),
    ];
  }

  /** @param {string} hero @param {string} heroName */
  #declaration(hero, heroName) {
    const member = this.#member;
    const declared = member.scene.declarations.get(hero);
    const done = html("p", { class: "note", role: "status" }, declared && say("declared"));
    const declare = async (/** @type {Record<string, string>} */ fields) => {
      await member.declare(hero, fields.text, spellIn(fields));
      done.textContent = say("declared");
      const isDone = heroesOf(member).every(({ id }) => member.scene.declarations.has(id));
      if (isDone && member.number !== MASTER) this.#openTable();
    };
    return form(
      { class: "stack declaration" },
      declare,
      html("h3", {}, isolated(heroName)),
      field(say("label_declaration"), { name: "text", maxlength: 500, value: declared?.text }),
      html(
        "details",
        { open: Boolean(declared?.spell) },
        html("summary", {}, say("with_a_spell")),
        pair(
          field(say("label_spell"), { name: "spell", maxlength: 40, value: declared?.spell?.name }),
          diceField("label_spell_dice", "dice", declared?.spell?.dice),
        ),
      ),
      html("button", { class: member.number === MASTER ? "" : "primary", "data-action": "declare" }, say("declare")),
      done,
    );
  }
}

/** One line on the round, for under the feed. It is urgent if the round waits for this member. @param {Member} member */
export function roundPrompt(member) {
  const { scene } = member;
  const [stage, number, isMaster] = [stageOf(member), roundNumber(member), member.number === MASTER];
  const prompt = (/** @type {string} */ key, isUrgent = false, facts = {}) => ({
    text: key && say(key, { number, ...facts }),
    isUrgent,
  });
  if (stage === "closed") return prompt("");
  if (stage === "drawn") return prompt(isMaster ? "prompt_tell" : "prompt_story", isMaster);
  if (stage === "overdue") return prompt("prompt_overdue", isMaster);
  if (stage === "locked") {
    const seconds = Math.ceil((Number(scene.roundInFlight?.due) - houseTime(member)) / 1000);
    return prompt(seconds > 0 ? "prompt_beacon" : "prompt_fetching", false, { seconds });
  }
  const [count, all] = [scene.declarations.size, scene.sheets.heroes.length];
  const undeclared = heroesOf(member).find(({ id }) => !scene.declarations.has(id));
  if (undeclared && !isMaster) return prompt("prompt_declare", true, { name: inline(undeclared.name) });
  return prompt(all ? "prompt_declared" : "", isMaster && count === all, { count, all });
}

/** @param {Member} member */
function stageOf(member) {
  const { closed, roundInFlight: round } = member.scene;
  if (closed || !round) return closed ? "closed" : "declaring";
  return round.seal ? "drawn" : houseTime(member) > round.overdue ? "overdue" : "locked";
}

/** @param {Member} member @param {string[]} waiting */
function declaringText({ scene, number }, waiting) {
  if (!scene.sheets.heroes.length) return say(number === MASTER ? "rounds_explained" : "no_heroes_yet");
  return waiting.length ? say("waiting_to_declare", { names: waiting.join(", ") }) : say("all_declared");
}

/** @param {Member} member */
function heroesOf({ scene, number }) {
  return scene.members[number ?? -1]?.removed
    ? []
    : scene.sheets.heroes.filter(({ seat }) => (seat ?? MASTER) === number);
}

/** @param {Member} member */
function roundNumber({ scene }) {
  return scene.roundInFlight?.number ?? scene.rounds.length + 1;
}

/** @param {Member} member */
function houseTime({ clock }) {
  return clock.now ?? Date.now();
}
