// Where the checkers stand.

/** @typedef {number[][]} Position Each seat's checkers on its own points: 0 is off, and 25 is the bar. */
/** @typedef {number[][]} Moves Each is one die's [from, to], in the mover's numbering. */

export const OFF = 0;
export const HOME = 6; // The highest point of the home board.
export const BAR = 25;

const STANDARD = { 24: 2, 13: 5, 8: 3, 6: 5 };
/** @type {Record<string, Record<number, number>>} */
const LAYOUTS = {
  backgammon: STANDARD,
  tavla: STANDARD,
  nackgammon: { 24: 2, 23: 2, 13: 4, 8: 3, 6: 4 },
  hypergammon: { 24: 1, 23: 1, 22: 1 },
};

/** Empty without a variant. @param {string} [variant] @returns {Position} */
export function startingPosition(variant = "") {
  return [0, 1].map(() => Array.from({ length: BAR + 1 }, (_, point) => LAYOUTS[variant]?.[point] ?? 0));
}

/** A new position, in which each blot that was landed on is on the bar. Checks nothing.
 * @param {Position} position @param {number} seat @param {Moves} moves */
export function afterMoves(position, seat, moves) {
  const after = position.map((side) => side.slice());
  const [own, other] = [after[seat], after[1 - seat]];
  for (const [from, to] of moves) {
    own[from]--;
    own[to]++;
    if (to === OFF) continue;
    other[BAR] += other[BAR - to];
    other[BAR - to] = 0;
  }
  return after;
}

/** @param {number[]} side */
export function pips(side) {
  return side.reduce((sum, count, point) => sum + count * point, 0);
}

/** The point of a side's last checker, which is OFF once it has won. @param {number[]} side */
export function rearmost(side) {
  return side.findLastIndex(Boolean);
}
