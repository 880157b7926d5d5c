// The card that ends a match: who won and why, and what there is to do next.

import { isTicketed } from "../../core/ticket.js";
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
  return html(
    "div",
    { class: "card result" },
    html("h2", { tabindex: -1 }, words, score && html("span", {}, score)),
    html("p", {}, cause),
    rematch,
    ...(isTicketed(client) ? [] : links(client)),
    html(
      "details",
      {},
      html("summary", {}, say("downloads")),
      downloads(client),
      isTicketed(client) && howToReplay(client),
    ),
  );
}

/** @param {import("../../core/spectator.js").Spectator} client */
function links({ table, checker }) {
  const link = `${checker.intended.address}/verify#record=${table.id}`;
  const hasReplay = table.turns.refereed && table.games.some(({ rolls }) => rolls.length);
  return [
    html(
      "div",
      { class: "row" },
      hasReplay && html("a", { class: "button", href: link, "data-action": "replay" }, say("open_replay")),
      html("a", { class: "button", href: "#" }, say("to_lobby")),
    ),
    html("p", { class: "note" }, say("share_result")),
    copyBox(link, say("share_result")),
  ];
}

/** No link opens a site's table, since the house shows it only with a ticket.
 * @param {import("../../core/spectator.js").Spectator} client */
function howToReplay({ checker }) {
  const link = html("a", { href: `${checker.intended.address}/verify`, target: "_blank" }, say("nav_verify"));
  return html("p", { class: "note" }, say("replay_from_record"), " ", link);
}
