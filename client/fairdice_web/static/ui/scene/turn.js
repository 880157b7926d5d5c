// A round's corrected turn, in words. It is the house's account: only the command works it out again.

import { html } from "../dom.js";
import { say } from "../language.js";
import { nameIn } from "./names.js";

/** @typedef {import("../../core/shapes.js").Message} Message */

/** @param {Message} sheets @param {Message[]} turns the landing's, and each unveiling's */
export function turnLines(sheets, turns) {
  // The marks keep a name in a right-to-left script from reordering the sentence around it.
  const name = (/** @type {string} */ key) => `\u2068${nameIn(sheets, key)}\u2069`;
  const check = (/** @type {Message} */ { hero, ability, foe, edge, die, modifier, total, dc, success }) => {
    const what = [name(hero), ability, foe && `→ ${name(foe)}`, edge && edge !== "none" && `(${say(`edge_${edge}`)})`];
    const sum = `${die} ${modifier < 0 ? "−" : "+"} ${Math.abs(modifier)} = ${total}`;
    return say(success ? "check_made" : "check_missed", { what: what.filter(Boolean).join(" "), sum, dc });
  };
  const wound = (/** @type {Message} */ { source, target, amount }) =>
    say("wound", { source: name(source), target: name(target), amount });
  const lines = turns.flatMap(({ checks, wounds, facts }) => [
    ...checks.map(check),
    ...wounds.map(wound),
    ...Object.entries(facts).map(([subject, state]) => `${name(subject)}: ${state}`),
  ]);
  /** @type {Map<string, number>} */
  const corrections = new Map();
  for (const [kind, times] of turns.flatMap((turn) => Object.entries(turn.corrections)))
    corrections.set(kind, (corrections.get(kind) ?? 0) + times);
  const corrected = [...corrections].map(([kind, times]) => `${say(`correction_${kind}`)} ×${times}`).join(", ");
  return [
    lines.length > 0 && html("ul", { class: "turn" }, ...lines.map((line) => html("li", {}, line))),
    corrected && html("p", { class: "note" }, `${say("corrections")}: ${corrected}`),
  ];
}
