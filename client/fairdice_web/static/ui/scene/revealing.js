// Revealing and closing cannot be undone, so each shows what it would publish, and asks.

import { totalsOf } from "../../core/tabletop/entries.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { actionButton, formDialog, tick } from "./form.js";
import { described, isolated, nameIn } from "./names.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */

/** @param {Member} member @param {string} roll */
export async function offerToReveal(member, roll) {
  const explained = html("p", {}, say("reveal_explained"));
  const shown = html("p", {}, await summary(member, roll));
  formDialog(say("do_reveal"), say("reveal_to_all"), () => member.reveal([roll]), explained, shown);
}

/** @param {Member} member */
export async function offerToClose(member) {
  const { withheld } = member.scene.journal;
  const boxes = [];
  for (const roll of withheld) boxes.push(tick(await summary(member, roll), { name: roll }));
  const tickAll = () => dialog.querySelectorAll("input").forEach((box) => (box.checked = true));
  const veils = member.scene.rounds.flatMap(({ number, sheets, veiled }) =>
    veiled.map((hero) => html("li", {}, `${say("round_number", { number })}: `, isolated(nameIn(sheets, hero)))),
  );
  const dialog = formDialog(
    say("close_scene"),
    say("close_scene"),
    (ticked) =>
      member.reveal(
        withheld.filter((roll) => roll in ticked),
        true,
      ),
    html("p", {}, say("close_explained")),
    boxes.length > 0 && html("fieldset", {}, html("legend", {}, say("close_revealing")), ...boxes),
    boxes.length > 1 && actionButton(say("tick_all"), tickAll, { "data-action": "all" }),
    veils.length > 0 && html("div", {}, html("p", {}, say("veils_turned")), html("ul", {}, ...veils)),
  );
}

/** @param {Member} member @param {string} roll */
async function summary(member, roll) {
  const opening = await member.show(roll);
  const what = described(opening.get("expression"), opening.get("context"));
  return html("span", {}, what, ` = ${totalsOf(opening).join(", ")}`);
}
