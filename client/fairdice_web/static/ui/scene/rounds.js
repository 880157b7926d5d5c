// A round that is over, as the feed shows it: the story, the corrected turn, the d20s and the seal.

import { sealCode } from "../../core/dice.js";
import { MASTER } from "../../core/scene/state.js";
import { depthLists } from "../depth.js";
import { html } from "../dom.js";
import { openDialog } from "../frame.js";
import { say } from "../language.js";
import { rosette } from "../rosette.js";
import { recordButton } from "./checks.js";
import { actionButton, formDialog } from "./form.js";
import { inline, isolated, nameIn } from "./names.js";
import { turnLines } from "./turn.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */
/** @typedef {import("../../core/scene/round.js").Round} Round */
/** @typedef {import("../../core/shapes.js").Message} Message */

/** @param {Member} member @param {Round} round */
export function landedRound(member, round) {
  const doubts = member.scene.doubtsAbout(round, member.checker.late);
  return [
    html("p", { class: "story", dir: "auto" }, round.story),
    ...turnLines(round.sheets, round.turns[0]),
    round.actors.length > 0 &&
      html("ul", { class: "entries" }, ...round.actors.map((hero) => d20Row(member, round, hero))),
    ...doubts.map((key) => html("p", { class: "flag", "data-flag": key }, say(key))),
    actionButton(say("check_the_seal"), () => showSeal(member, round, doubts), { "data-action": "check" }),
  ];
}

/** @param {Message} dropped the event */
export function droppedRound({ secret }) {
  return [
    html("p", { class: "flag", "data-flag": "round_dropped" }, say("round_dropped")),
    html("details", {}, html("summary", {}, say("dropped_secret")), html("code", {}, secret)),
  ];
}

/** @param {Member} member @param {Round} round @param {string} hero */
function d20Row(member, round, hero) {
  const name = nameIn(round.sheets, hero);
  const d20s = JSON.parse(round.openings).opened.find((/** @type {Message} */ { id }) => id === hero)?.d20;
  const offer = () => {
    const explained = html("p", {}, say("unveil_explained", { name: inline(name) }));
    formDialog(say("unveil"), say("reveal_to_all"), () => member.unveil(round.number, [hero]), explained);
  };
  return html(
    "li",
    { "data-veiled": !d20s },
    html("div", { class: "note" }, isolated(name), d20s ? ` · d20: ${d20s.join(", ")}` : ` · ${say("veiled")}`),
    !d20s && member.number === MASTER && actionButton(say("unveil"), offer, { "data-action": "unveil" }),
  );
}

/** @param {Member} member @param {Round} round @param {string[]} doubts */
async function showSeal(member, round, doubts) {
  const { passed, left } = await round.check();
  if (round.beacon) {
    if (member.checker.timely.has(round.number)) passed.push("check_lock_time");
    else if (!doubts.includes("lock_late")) left.push("left_lock_unseen");
  }
  const facts = Object.entries({ round_seal: round.seal, round_commitment: round.lock.commit });
  openDialog(
    say("round_number", { number: round.number }),
    html("p", { class: "row sealed" }, rosette(round.seal), html("span", { class: "code" }, sealCode(round.seal))),
    ...depthLists({ passed, left: [...new Set([...doubts, ...left])] }, "h3"),
    html(
      "dl",
      {},
      ...facts.flatMap(([name, hex]) => [html("dt", {}, say(name)), html("dd", {}, html("code", {}, hex))]),
    ),
    html("p", { class: "note" }, say("record_explained")),
    recordButton(member),
  );
}
