// The card that ends a match: who won and why, and what there is to do next.

import { html } from "../dom.js";
import { downloads } from "../fairness.js";
import { say } from "../language.js";
import { copyBox } from "../sharing.js";
import { outcome } from "../story.js";

/** @param {import("../../core/spectator.js").Spectator} client @param {import("../../core/shapes.js").Message} closed
 * @param {import("../dom.js").Child} rematch */
export function resultCard(client, closed, rematch) {
  const { table } = client;
  const [headline, cause] = outcome(table, closed);
  const [words, score] = headline.split(/(\d+–\d+)$/); // So that no line breaks within the score.
  const link = `${client.checker.intended.address}/verify#record=${table.id}`;
  const hasReplay = table.turns.refereed && table.games.some(({ rolls }) => rolls.length);
  return html(
    "div",
    { class: "card result" },
    html("h2", { tabindex: -1 }, words, score && html("span", {}, score)),
    html("p", {}, cause),
    rematch,
    html(
      "div",
      { class: "row" },
      hasReplay && html("a", { class: "button", href: link, "data-action": "replay" }, say("open_replay")),
      html("a", { class: "button", href: "#" }, say("to_lobby")),
    ),
    html("p", { class: "note" }, say("share_result")),
    copyBox(link, say("share_result")),
    html("details", {}, html("summary", {}, say("downloads")), downloads(client)),
  );
}
