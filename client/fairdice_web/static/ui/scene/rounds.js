// A scene's rounds, newest first: what was declared, the story, the corrected turn, and the seal.

import { Finding } from "../../core/bytes.js";
import { sealCode } from "../../core/dice.js";
import { roundFiles } from "../../core/scene/files.js";
import { MASTER } from "../../core/scene/state.js";
import { depthLists } from "../depth.js";
import { button, downloadButton, fill, html, update } from "../dom.js";
import { explain, say } from "../language.js";
import { rosette } from "../rosette.js";
import { isolated, nameIn } from "./names.js";
import { turnLines } from "./turn.js";

/** @typedef {import("../../core/scene/round.js").Round} Round */
/** @typedef {import("../../core/shapes.js").Message} Message */

export class RoundList {
  #coming = html("div", { "data-list": "declared" });
  #list = html("div");
  /** @type {HTMLElement[]} */
  #cards = [];
  #member;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
    const handOver =
      member.number === MASTER &&
      html(
        "details",
        {},
        html("summary", {}, say("hand_over")),
        html(
          "p",
          {},
          say("hand_over_explained"),
          " ",
          html("a", { href: `#watch=${member.scene.id}` }, say("only_watch")),
        ),
      );
    const note = html("p", { class: "note" }, say("rounds_explained"));
    this.element = html(
      "section",
      { class: "card" },
      html("h2", {}, say("rounds")),
      note,
      handOver,
      this.#coming,
      this.#list,
    );
  }

  show() {
    const { scene } = this.#member;
    const declared = scene.closed ? [] : [...scene.declarations.values()];
    const title = `${say("round_number", { number: scene.rounds.length + 1 })} · ${say("round_declaring")}`;
    update(this.#coming, declared, () => [
      declared.length > 0 &&
        html("article", { class: "round" }, html("h3", {}, title), ...cast(scene.sheets, declared, [])),
    ]);
    scene.rounds.forEach((round, at) => {
      if (!this.#cards[at])
        this.#list.prepend((this.#cards[at] = html("article", { class: "round", "data-round": at + 1 })));
      update(this.#cards[at], [round.seal, round.turns.length, round.dropped], () => this.#card(round));
    });
  }

  /** @param {Round} round */
  #card(round) {
    const { scene, checker } = this.#member;
    const { number, seal, sheets, manifest } = round;
    const state = round.dropped ? "halted" : manifest ? "landed" : seal ? "drawn" : "locked";
    const title = html("h3", {}, `${say("round_number", { number })} · ${say(`round_${state}`)}`);
    const flags = scene
      .doubtsAbout(round, checker.timely)
      .map((key) => html("p", { class: "flag", "data-flag": key }, say(key)));
    const outcome = html("div", { "aria-live": "polite" });
    return [
      html(
        "div",
        { class: "row" },
        rosette(seal),
        html("div", {}, title, seal && html("span", { class: "code" }, sealCode(seal))),
      ),
      ...flags,
      ...cast(sheets, round.declarations, round.veiled, manifest ? JSON.parse(round.openings).opened : []),
      manifest && html("p", { class: "story", dir: "auto" }, round.story),
      ...turnLines(sheets, round.turns),
      manifest &&
        button(say("check_the_seal"), async () => fill(outcome, ...(await this.#recheck(round))), {
          "data-action": "check",
        }),
      outcome,
    ];
  }

  /** @param {Round} round */
  async #recheck(round) {
    const { scene, checker } = this.#member;
    try {
      const { passed, left } = await round.check();
      if (round.beacon && checker.timely.has(round.number)) passed.push("check_lock_time");
      const doubts = scene.doubtsAbout(round, checker.timely);
      const facts = Object.entries({ round_seal: round.seal, round_commitment: round.lock.commit });
      const files = roundFiles(scene, round).map(({ kind, name, text }) =>
        downloadButton(say(`download_${kind}`), name, () => text),
      );
      return [
        ...depthLists({ passed, left: [...new Set([...doubts, ...left])] }, "h4"),
        html(
          "dl",
          {},
          ...facts.flatMap(([name, hex]) => [html("dt", {}, say(name)), html("dd", {}, html("code", {}, hex))]),
        ),
        html("p", { class: "row" }, ...files),
      ];
    } catch (error) {
      if (!(error instanceof Finding)) throw error;
      return [html("p", { class: "verdict invalid" }, explain(error))];
    }
  }
}

/** Each hero who acts, with its d20s once they are face up.
 * @param {Message} sheets @param {Message[]} declarations @param {string[]} veiled @param {Message[]} [opened] */
function cast(sheets, declarations, veiled, opened = []) {
  const items = declarations.map(({ hero, text, spell }) => {
    const d20s = opened.find(({ id }) => id === hero)?.d20;
    return html(
      "li",
      {},
      html(
        "div",
        {},
        html("strong", {}, isolated(nameIn(sheets, hero))),
        " ",
        text && isolated(text),
        spell && html("small", {}, isolated(spell.name), ` ${spell.dice}`),
      ),
      veiled.includes(hero) && html("span", { class: "note", "data-veiled": true }, say("veiled")),
      d20s && html("span", { class: "note" }, `d20: ${d20s.join(", ")}`),
    );
  });
  return items.length ? [html("ul", { class: "entries" }, ...items)] : [];
}
