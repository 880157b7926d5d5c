// The house's public counters.

import { isOrdinary } from "../core/statistics.js";
import { doublesSentence, facesChart, chart, marginsChart } from "../ui/chart.js";
import { myDice } from "../ui/device-matches.js";
import { fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { say } from "../ui/language.js";

/** @typedef {{sealed: number, revealed: number, abandoned: number, rolls: number, doubles: number, faces: number[], scenes: SceneCounters}} Counters */
/** @typedef {Record<"hidden" | "revealed" | "rounds" | "beaconless" | "dropped" | "checks", number> & {corrections: Record<string, number>, margins: number[]}} SceneCounters */

const TESTS = 7; // Six faces and the doubles.

/** @param {Record<string, number>} counts @param {string} prefix */
function tiles(counts, prefix) {
  const tile = (/** @type {[string, number]} */ [name, count]) =>
    html(
      "div",
      { class: "card" },
      html("dt", {}, say(`count_${prefix}${name}`)),
      html("dd", { "data-counter": prefix + name }, say("number", { count })),
    );
  return html("dl", { class: "tiles" }, ...Object.entries(counts).map(tile));
}

/** @param {SceneCounters} counters */
function sceneFigures({ hidden, revealed, checks, rounds, beaconless, dropped, corrections, margins }) {
  const rows = Object.entries(corrections).map(([kind, count]) =>
    html(
      "div",
      {},
      html("dt", {}, say(`correction_${kind}`)),
      html("dd", { "data-counter": `correction_${kind}` }, say("number", { count })),
    ),
  );
  return [
    html("h2", { class: "part" }, say("nav_scene")),
    tiles({ hidden, revealed, checks, rounds, beaconless, dropped }, "scene_"),
    html("p", { class: "note" }, say("scene_counters_explained")),
    html("div", { class: "card" }, marginsChart(margins), html("p", { class: "note" }, say("margins_explained"))),
    html("div", { class: "card" }, html("h3", {}, say("corrections")), html("dl", { class: "tally" }, ...rows)),
  ];
}

/** @param {Counters} counters */
function figures({ sealed, revealed, abandoned, rolls, doubles, faces, scenes }) {
  const thrown = faces.reduce((sum, count) => sum + count);
  const even = faces.every((seen) => isOrdinary(seen, thrown, TESTS));
  const tally = { label: say("all_dice"), seen: doubles, trials: rolls };
  return [
    tiles({ sealed, revealed, abandoned }, ""),
    html("p", { class: "note" }, say("counters_explained")),
    thrown > 0 &&
      html(
        "div",
        { class: "card" },
        facesChart(faces, TESTS),
        html("p", {}, say(even ? "faces_even" : "faces_uneven", { count: thrown })),
      ),
    rolls > 0 && html("div", { class: "card" }, chart(say("doubles"), [tally], TESTS), doublesSentence(tally, TESTS)),
    thrown > 0 && html("p", { class: "note" }, say("chart_key"), " ", say("openings_left_out")),
    ...sceneFigures(scenes),
  ];
}

frame(async (main) => {
  const mine = html("div", { id: "my-dice" }, html("progress", { "aria-label": say("checking") }));
  const house = html("div");
  fill(
    main,
    html(
      "div",
      { class: "narrow" },
      html("h1", {}, say("nav_fair")),
      html(
        "div",
        { class: "card" },
        html("h2", {}, say("my_dice")),
        mine,
        html("a", { class: "button", href: "verify" }, say("my_dice_files")),
      ),
      html("h2", { class: "part" }, say("fair_title")),
      html("p", {}, say("fair_pitch")),
      house,
    ),
  );
  const unreachable = () => [
    html("p", { role: "alert" }, `${say("problem_unreachable")}. ${say("problem_unreachable_next")}`),
  ];
  await Promise.all([
    myDice().then((parts) => fill(mine, ...parts)),
    fetch("counters")
      .then((reply) => reply.json())
      .then(figures, unreachable)
      .then((parts) => fill(house, ...parts)),
  ]);
});
