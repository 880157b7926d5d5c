// A die, drawn about its centre, 48 units wide.

import { svg } from "./dom.js";

const PIPS = ["", "4", "08", "048", "0268", "02468", "023568"];

/** @param {number} face @param {number} seat */
export function die(face, seat) {
  const pips = [...PIPS[face]]
    .map(Number)
    .map((cell) => svg("circle", { cx: ((cell % 3) - 1) * 13, cy: (Math.floor(cell / 3) - 1) * 13, r: 4.6 }));
  return svg("g", { class: `die seat${seat}` }, svg("rect", { x: -24, y: -24, width: 48, height: 48, rx: 9 }), ...pips);
}

/** @param {number[]} dice @param {number | null} seat null if each seat threw one die */
export function pair(dice, seat) {
  const both = dice.map((face, at) => svg("g", { transform: `translate(${30 + 58 * at} 30)` }, die(face, seat ?? at)));
  return svg("svg", { viewBox: "0 0 118 60", class: "pair", role: "img", "aria-label": dice.join("-") }, ...both);
}
