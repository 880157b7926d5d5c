// The heroes and the foes. The game master changes them between rounds.

import { DEFAULTS, plainSheets } from "../../core/scene/sheets.js";
import { MASTER } from "../../core/scene/state.js";
import { downloadButton, html, update } from "../dom.js";
import { say } from "../language.js";
import { actionButton, attempt, formDialog } from "./form.js";
import { isolated, memberTag, nameIn } from "./names.js";
import { readParty } from "./party-file.js";
import { foeForm, heroForm } from "./sheet-forms.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {"heroes" | "foes"} Side */

export class Party {
  element = html("section", { class: "card", "data-list": "party" });
  #member;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
  }

  show() {
    const { scene, number } = this.#member;
    const mayEdit = number === MASTER && !scene.closed && !scene.roundInFlight;
    update(this.element, [scene.sheets, scene.members, [...scene.settled], mayEdit], () => [
      html("h2", {}, say("party")),
      ...this.#side("heroes", mayEdit),
      ...this.#side("foes", mayEdit),
      ...this.#facts(mayEdit),
      number === MASTER && this.#files(mayEdit),
    ]);
  }

  /** @param {Side} side @param {boolean} mayEdit */
  #side(side, mayEdit) {
    const { scene } = this.#member;
    const row = (/** @type {Message} */ sheet) => {
      const dice = sheet.id
        ? [sheet.weapon ?? DEFAULTS.weapon]
        : (sheet.attacks ?? []).map((/** @type {Message} */ one) => one.damage);
      const facts = [
        say("armour_of", { armour: sheet.armour ?? DEFAULTS.armour }),
        ...dice,
        sheet.dying && say("is_dying"),
      ];
      return html(
        "li",
        {},
        html(
          "div",
          {},
          html("strong", {}, isolated(sheet.name)),
          html(
            "small",
            {},
            sheet.id && memberTag(scene, sheet.seat ?? MASTER),
            sheet.id && " · ",
            facts.filter(Boolean).join(" · "),
          ),
        ),
        mayEdit && actionButton(say("edit"), () => this.#edit(side, sheet), { "data-action": "edit" }),
      );
    };
    const sheets = scene.sheets[side];
    return [
      html("h3", {}, say(side)),
      sheets.length
        ? html("ul", { class: "entries" }, ...sheets.map(row))
        : html("p", { class: "note" }, say("nobody_yet")),
      mayEdit && actionButton(say(`add_${side}`), () => this.#edit(side, {}), { "data-action": `add-${side}` }),
    ];
  }

  /** @param {Side} side @param {Message} sheet */
  #edit(side, sheet) {
    const member = this.#member;
    const { elements, read } = side === "heroes" ? heroForm(member.scene, sheet) : foeForm(sheet);
    const key = sheet.id ?? sheet.ref;
    const muster = (/** @type {Message[]} */ replacement) => {
      const { sheets } = member.scene;
      const others = sheets[side].flatMap((one) => ((one.id ?? one.ref) === key ? replacement : one));
      return member.muster({ ...sheets, [side]: key ? others : [...others, ...replacement] });
    };
    const title = key ? sheet.name : say(`add_${side}`);
    const dialog = formDialog(title, say("save"), (fields) => muster([read(fields)]), ...elements);
    const takeOut = () => muster([]).then(() => dialog.close());
    if (key)
      dialog.append(actionButton(say("take_out_sheet"), takeOut, { class: "danger wide", "data-action": "take-out" }));
  }

  /** @param {boolean} mayEdit */
  #facts(mayEdit) {
    const member = this.#member;
    const { settled, sheets } = member.scene;
    const row = (/** @type {string[]} */ [subject, state]) =>
      html(
        "li",
        {},
        html("div", {}, isolated(nameIn(sheets, subject)), ": ", isolated(state)),
        mayEdit && actionButton(say("release"), () => member.muster(sheets, [subject]), { "data-action": "release" }),
      );
    return settled.size
      ? [html("h3", {}, say("settled_facts")), html("ul", { class: "entries" }, ...[...settled].map(row))]
      : [];
  }

  /** The file is the one that `fairdice scene muster` reads. @param {boolean} mayEdit */
  #files(mayEdit) {
    const member = this.#member;
    const { sheets, settings } = member.scene;
    const isEmpty = !sheets.heroes.length && !sheets.foes.length;
    const load = async () => {
      const [file] = picker.files ?? [];
      if (!file) return;
      const party = await readParty(file).finally(() => (picker.value = ""));
      if (plainSheets(party) && (isEmpty || confirm(say("replace_party")))) await member.muster(party);
    };
    /** @type {HTMLInputElement} */
    const picker = html("input", { type: "file", hidden: true, onchange: () => attempt(this.element, load) });
    const text = () => `${JSON.stringify(plainSheets(sheets), null, 2)}\n`;
    return html(
      "p",
      { class: "row files" },
      !isEmpty && downloadButton(say("save_party"), `${settings.name}.party.json`, text),
      mayEdit && actionButton(say("load_party"), () => picker.click()),
      mayEdit && picker,
    );
  }
}
