// What a site's table says while its clocks wait for both players.

import { html } from "../dom.js";
import { language, say } from "../language.js";
import { playerName } from "../story.js";

/** @typedef {import("../../core/spectator.js").Spectator} Client */

/** The card's heading and sentences. None once the clocks have started, or while the house is out of reach.
 * @param {Client} client */
export function startNotice({ startBy, table, presence, isCurrent, connected, failure, checker }) {
  const absent = [0, 1].filter((seat) => !presence[seat] && seat !== checker.seat);
  if (!startBy || !absent.length || !isCurrent || !connected || failure) return [];
  const end = new Date(Math.max(startBy, table.deadline ?? 0)); // Whoever is awaited always gets a whole clock.
  const isToday = end.toDateString() === new Date().toDateString();
  const time = end.toLocaleString(language(), {
    timeStyle: "short",
    ...(!isToday && { dateStyle: "medium" }),
  });
  // Whoever the table is waiting for at that time forfeits, unless it is waiting for both.
  const [awaited, ...others] = table.waiting;
  const ending = others.length ? "start_no_score" : absent.includes(awaited) ? "start_come_by" : "start_play_by";
  return [
    absent.length > 1 ? say("start_awaits_both") : say("waiting_for", { name: playerName(table, absent[0]) }),
    say("start_explained"),
    awaited === undefined ? "" : say(ending, { name: playerName(table, awaited), time }),
  ];
}

/** @param {string[]} notice */
export function startCard([heading, ...sentences]) {
  const lines = sentences.map((sentence) => html("p", {}, sentence));
  return html("div", { class: "card start", role: "status" }, html("h2", {}, heading), ...lines);
}
