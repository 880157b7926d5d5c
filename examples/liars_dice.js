// The other seat for liars_dice.py: node liars_dice.js INVITATION

import { join } from "../client/fairdice_web/static/fairdice.js";

const seat = await join(process.argv[2], { name: "JavaScript" });
await seat.open();
const cup = await seat.roll("turn", { private: true });
const { game } = seat.table;
await seat.passTurn();

while ((await seat.myTurn()) && game.moves.at(-1)?.move !== "liar") {
  const [count, face] = game.moves.at(-1)?.move ?? [];
  if (count >= cup.dice.filter((/** @type {number} */ die) => die === face).length + 2) {
    await seat.move("liar");
    break;
  }
  await seat.move([count + 1, face]);
  await seat.passTurn();
}

await seat.show(cup.index);
if (!game.rolls[0].dice) {
  await seat.passTurn();
  await seat.until(() => game.rolls[0].dice || game.ended);
}
const [bid, call] = game.moves.slice(-2);
const [count, face] = bid.move;
const found = game.rolls.flatMap(({ dice }) => dice).filter((die) => die === face).length;
const winner = found >= count ? bid.seat : call.seat;
const ended = await seat.stateResult(winner, [1 - winner, winner]);
console.log(`Seat ${ended.winner} wins (${ended.reason}): ${(await seat.result()).verdict}.`);
