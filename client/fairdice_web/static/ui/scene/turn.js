// A round's corrected turn, in words. It is the house's account: only the command works it out again.

import { html } from "../dom.js";
import { say } from "../language.js";
import { inline, nameIn } from "./names.js";

/** @typedef {import("../../core/shapes.js").Message} Message */

/** @param {Message} sheets @param {Message} turn */
export function turnLines(sheets, { checks, wounds, facts, corrections }) {
  const name = (/** @type {string} */ key) => inline(nameIn(sheets, key));
  const check = (/** @type {Message} */ { hero, ability, foe, edge, die, modifier, total, dc, success }) => {
    const deed = foe ? say("attack_on", { target: name(foe) }) : inline(ability);
    const what = `${name(hero)}, ${deed}${edge && edge !== "none" ? ` ${say(`edge_${edge}`)}` : ""}`;
    const sum = `${die} ${modifier < 0 ? "−" : "+"} ${Math.abs(modifier)} = ${total}`;
    return say(success ? "check_made" : "check_missed", { what, sum, dc });
  };
  const wound = (/** @type {Message} */ { source, target, amount }) =>
    say(amount ? "wound" : "miss", { source: name(source), target: name(target), amount });
  const lines = [
    ...checks.map(check),
    ...wounds.map(wound),
    ...Object.entries(facts).map(([subject, state]) => `${name(subject)}: ${state}`),
  ];
  const corrected = Object.entries(corrections).map(([kind, times]) => `${say(`correction_${kind}`)} ×${times}`);
  return [
    lines.length > 0 && html("ul", { class: "turn" }, ...lines.map((line) => html("li", {}, line))),
    corrected.length > 0 &&
      html("p", { class: "note", "data-corrections": true }, `${say("corrections")}: ${corrected.join(", ")}`),
  ];
}
