// Dice against what fair dice give, as bars and a sentence.

import { isOrdinary, ordinaryRange, pValue } from "../core/statistics.js";
import { html, svg } from "./dom.js";
import { say } from "./language.js";

/** @typedef {{label: string, seen: number, trials: number}} Tally Each trial has one chance in six. */

/** @param {Tally} tally @param {number} tests how many such counts are being looked at */
export function doublesSentence({ label, seen, trials }, tests) {
  const odds = Math.round(Math.min(1 / (tests * pValue(seen, trials)), 1e6));
  const judgement = isOrdinary(seen, trials, tests) ? say(trials < 12 ? "too_few" : "ordinary") : say("rare", { odds });
  return html(
    "p",
    {},
    html("strong", {}, html("bdi", {}, label), ": "),
    `${say("doubles_seen", { seen, trials, expected: trials / 6 })} ${judgement}`,
  );
}

/** A bar is outside its band exactly when its count is called unusual.
 * @param {string} title @param {Tally[]} tallies @param {number} tests as for the sentences beside it */
export function chart(title, tallies, tests = tallies.length) {
  const [width, base] = [360, 130];
  const banded = tallies.map((tally) => {
    const [fewest, most] = ordinaryRange(tally.trials, tests);
    return { ...tally, fewest, most, expected: tally.trials / 6 };
  });
  const scale = 108 / Math.max(1, ...banded.flatMap(({ seen, most }) => [seen, most]));
  const slot = width / tallies.length;
  const bars = banded.map(({ label, seen, fewest, most, expected }, column) => {
    const middle = slot * (column + 0.5);
    const [top, low, high] = [seen, fewest, most].map((count) => base - count * scale);
    // Over many rolls the band is too thin to judge by eye.
    const mark = seen > most ? "▲" : seen < fewest ? "▼" : "";
    return svg(
      "g",
      {},
      svg("rect", { class: "usual", x: middle - 25, width: 50, y: high, height: low - high, rx: 3 }),
      svg("rect", { class: "seen", x: middle - 14, width: 28, y: top, height: base - top, rx: 3 }),
      svg("path", { d: `M${middle - 25} ${base - expected * scale}h50` }),
      svg("text", { x: middle, y: Math.min(top, high) - 5 }, mark + say("number", { count: seen })),
      svg("text", { x: middle, y: base + 16 }, label.slice(0, 22)),
    );
  });
  const spoken = banded.map((bar) => say("bar", bar)).join(" ");
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} 152`, class: "chart", role: "img", "aria-label": spoken },
    ...bars,
  );
  return html("figure", {}, html("figcaption", {}, title), picture);
}

/** @param {number[]} counts of the faces 1 to 6 @param {number} [tests] */
export function facesChart(counts, tests) {
  const trials = counts.reduce((sum, count) => sum + count);
  return chart(
    say("faces"),
    counts.map((seen, face) => ({ label: String(face + 1), seen, trials })),
    tests,
  );
}

/** @param {number[]} counts of each margin, from -20 to 20 */
export function marginsChart(counts) {
  const [left, slot, base, widest] = [16, 8, 130, (counts.length - 1) / 2];
  const most = Math.max(...counts);
  const signed = (/** @type {number} */ margin) => (margin > 0 ? `+${margin}` : String(margin).replace("-", "−"));
  const marks = counts.flatMap((count, column) => {
    const [margin, x, height] = [column - widest, left + slot * column, (108 * count) / (most || 1)];
    const [middle, bar] = [x + slot / 2, { x: x + 0.5, width: slot - 1, y: base - height, height }];
    return [
      svg("rect", { class: margin < 0 ? "short" : "seen", ...bar }, svg("title", {}, `${signed(margin)}: ${count}`)),
      margin % 5 === 0 && svg("text", { x: middle, y: base + 16 }, signed(margin)),
      most > 0 && column === counts.indexOf(most) && svg("text", { x: middle, y: 17 }, say("number", { count })),
    ];
  });
  const spoken = counts.flatMap((count, column) => (count ? [`${signed(column - widest)}: ${count}`] : []));
  const picture = svg(
    "svg",
    { viewBox: "0 0 360 152", class: "chart", role: "img", "aria-label": spoken.join(", ") || say("no_checks_yet") },
    ...marks,
    svg("path", { d: `M${left} ${base}h${slot * counts.length}` }),
  );
  return html("figure", { "data-counter": "margins" }, html("figcaption", {}, say("margins")), picture);
}
