// From this folder: fairdice arena 'exec:node own_bot.js' heuristic

import { createInterface } from "node:readline";

const BAR = 25;
const pips = (side) => side.reduce((sum, checkers, point) => sum + checkers * point, 0);
const merit = ({ mine, theirs }) => 100 * theirs[BAR] - mine.slice(1).filter((checkers) => checkers === 1).length;

for await (const line of createInterface({ input: process.stdin })) {
  const { ask, mine, theirs, plays } = JSON.parse(line);
  const merits = plays?.map(merit) ?? [];
  const answers = {
    play: merits.indexOf(Math.max(...merits)),
    double: pips(mine) < 0.8 * pips(theirs),
    take: pips(mine) < 1.3 * pips(theirs),
  };
  console.log(JSON.stringify({ [ask]: answers[ask] }));
}
