// A rosette drawn from a seal, so that two people can see at a glance that they have the same one.

import { fromHex } from "../core/bytes.js";
import { svg } from "./dom.js";

/** @param {string} seal empty before there is one */
export function rosette(seal) {
  const picture = svg("svg", { viewBox: "-50 -50 100 100", class: "rosette", "aria-hidden": "true" });
  if (!seal) {
    picture.append(svg("circle", { r: 44, class: "unsealed" }));
    return picture;
  }
  const bytes = fromHex(seal);
  const hue = (bytes[0] / 256) * 360;
  const ring = (/** @type {number} */ radius, /** @type {number} */ depth, /** @type {number} */ petals, shift = 0) =>
    Array.from({ length: 240 }, (_, step) => {
      const angle = (step / 120) * Math.PI;
      const reach = radius + depth * Math.cos(petals * angle + shift);
      return `${(reach * Math.sin(angle)).toFixed(1)},${(reach * Math.cos(angle)).toFixed(1)}`;
    }).join(" ");
  picture.append(svg("polygon", { points: ring(46.5, 2.5, 16 + (bytes[1] % 9)), fill: `oklch(42% 0.11 ${hue})` }));
  [33, 20, 8].forEach((radius, band) => {
    const [petals, depth, tint] = bytes.subarray(2 + 3 * band);
    for (let strand = 0; strand < 3; strand++) {
      const points = ring(radius, 3.5 + (depth % 4), 9 - 2 * band + (petals % 5), (strand * 2 * Math.PI) / 3);
      picture.append(
        svg("polygon", { points, fill: "none", "stroke-width": 0.9, stroke: `oklch(90% 0.1 ${hue + tint / 2})` }),
      );
    }
  });
  return picture;
}
