// Dice against what fair dice give, as bars and a sentence.

import { pValue } from "../core/statistics.js";
import { html, svg } from "./dom.js";
import { say } from "./language.js";

/** @typedef {{label: string, seen: number, trials: number}} Tally Each trial has one chance in six. */

/** @param {Tally} tally @param {number} tests how many such counts are being looked at */
export function doublesSentence({ label, seen, trials }, tests) {
  const p = Math.min(1, tests * pValue(seen, trials));
  const judgement =
    trials < 12
      ? say("too_few")
      : p >= 0.01
        ? say("ordinary")
        : say("rare", { odds: Math.round(Math.min(1 / p, 1e6)) });
  return html(
    "p",
    {},
    html("strong", {}, html("bdi", {}, label), ": "),
    `${say("doubles_seen", { seen, trials, expected: trials / 6 })} ${judgement}`,
  );
}

/** @param {string} title @param {Tally[]} tallies */
export function chart(title, tallies) {
  const [width, base] = [360, 130];
  const spread = (/** @type {Tally} */ { trials }) => 2 * Math.sqrt((trials * 5) / 36);
  const scale = 108 / Math.max(1, ...tallies.flatMap((one) => [one.seen, one.trials / 6 + spread(one)]));
  const slot = width / tallies.length;
  const bars = tallies.map((tally, column) => {
    const [middle, mean] = [slot * (column + 0.5), tally.trials / 6];
    const [top, low, high] = [tally.seen, Math.max(0, mean - spread(tally)), mean + spread(tally)].map(
      (count) => base - count * scale,
    );
    return svg(
      "g",
      {},
      svg("rect", { class: "usual", x: middle - 25, width: 50, y: high, height: low - high, rx: 3 }),
      svg("rect", { class: "seen", x: middle - 14, width: 28, y: top, height: base - top, rx: 3 }),
      svg("path", { d: `M${middle - 25} ${base - mean * scale}h50` }),
      svg("text", { x: middle, y: Math.min(top, high) - 5 }, say("number", { count: tally.seen })),
      svg("text", { x: middle, y: base + 16 }, tally.label.slice(0, 22)),
    );
  });
  const spoken = tallies.map(({ label, seen, trials }) => say("bar", { label, seen, expected: trials / 6 })).join(" ");
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} 152`, class: "chart", role: "img", "aria-label": spoken },
    ...bars,
  );
  return html("figure", {}, html("figcaption", {}, title), picture);
}

/** @param {number[]} counts of the faces 1 to 6 */
export function facesChart(counts) {
  const trials = counts.reduce((sum, count) => sum + count);
  return chart(
    say("faces"),
    counts.map((seen, face) => ({ label: String(face + 1), seen, trials })),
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
