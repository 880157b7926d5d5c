// A play, as players write it.

import { BAR, OFF } from "../core/backgammon/position.js";
import { say } from "./language.js";

/** @param {import("../core/backgammon/position.js").Moves} moves */
export function notation(moves) {
  const name = (/** @type {number} */ point) =>
    point === BAR ? say("from_bar") : point === OFF ? say("to_off") : point;
  return moves.map((move) => move.map(name).join("/")).join(" ");
}
