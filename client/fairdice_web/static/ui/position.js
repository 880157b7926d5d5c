// Where the checkers stand, found by carrying out the logged moves. Whether they were legal is the referee's business.

/** @typedef {number[][]} Position Each seat's checkers on its own points: 0 is off, and 25 is the bar. */

export const [OFF, BAR] = [0, 25];

/** @type {Record<string, Record<number, number>>} */
const LAYOUTS = {
  backgammon: { 24: 2, 13: 5, 8: 3, 6: 5 },
  tavla: { 24: 2, 13: 5, 8: 3, 6: 5 },
  nackgammon: { 24: 2, 23: 2, 13: 4, 8: 3, 6: 4 },
  hypergammon: { 24: 1, 23: 1, 22: 1 },
};

/** @param {string} variant @returns {Position} */
export function startingPosition(variant) {
  return [0, 1].map(() => Array.from({ length: 26 }, (_, point) => LAYOUTS[variant]?.[point] ?? 0));
}

/** @param {Position} position @param {number} seat @param {number[][]} moves */
export function afterMoves(position, seat, moves) {
  const after = position.map((side) => [...side]);
  const [own, other] = [after[seat], after[1 - seat]];
  for (const [from, to] of moves) {
    if (!own[from]) continue;
    own[from]--;
    own[to]++;
    if (to !== OFF && to !== BAR) other[BAR] += other.splice(BAR - to, 1, 0)[0];
  }
  return after;
}

/** @param {number[]} side */
export function pips(side) {
  return side.reduce((sum, count, point) => sum + count * point, 0);
}

/** @param {number[][]} moves */
export function notation(moves) {
  return moves.map(([from, to]) => `${from === BAR ? "bar" : from}/${to === OFF ? "off" : to}`).join(" ");
}
