// The house's public counters.

import { pValue } from "../core/statistics.js";
import { doublesSentence, facesChart, chart } from "../ui/chart.js";
import { fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { say } from "../ui/language.js";

/** @typedef {{sealed: number, revealed: number, abandoned: number, rolls: number, doubles: number, faces: number[]}} Counters */

const TESTS = 7; // Six faces and the doubles.

/** @param {Counters} counters */
function figures({ sealed, revealed, abandoned, rolls, doubles, faces }) {
  const tiles = Object.entries({ sealed, revealed, abandoned }).map(([name, count]) =>
    html(
      "div",
      { class: "card" },
      html("dt", {}, say(`count_${name}`)),
      html("dd", { "data-counter": name }, say("number", { count })),
    ),
  );
  const thrown = faces.reduce((sum, count) => sum + count);
  const even = faces.every((seen) => TESTS * pValue(seen, thrown) >= 0.01);
  const tally = { label: say("all_dice"), seen: doubles, trials: rolls };
  return [
    html("dl", { class: "tiles" }, ...tiles),
    html("p", { class: "note" }, say("counters_explained")),
    html(
      "div",
      { class: "card" },
      facesChart(faces),
      html("p", {}, say(even ? "faces_even" : "faces_uneven", { count: thrown })),
    ),
    html("div", { class: "card" }, chart(say("doubles"), [tally]), doublesSentence(tally, TESTS)),
    html("p", { class: "note" }, say("chart_key"), " ", say("openings_left_out")),
  ];
}

frame(async (main) => {
  const body = await fetch("counters")
    .then((reply) => reply.json())
    .then(figures, () => [
      html("p", { role: "alert" }, `${say("problem_unreachable")}. ${say("problem_unreachable_next")}`),
    ]);
  fill(
    main,
    html("div", { class: "narrow" }, html("h1", {}, say("fair_title")), html("p", {}, say("fair_pitch")), ...body),
  );
});
