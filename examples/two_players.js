// Run this twice, or once beside two_players.py: node two_players.js http://127.0.0.1:8765

import { match } from "../client/fairdice_web/static/fairdice.js";

const seat = await match(process.argv[2], { app: { game: "highest total wins" } });
await seat.open();
for (let index = 0; index < 6; index++) {
  const roll = await (index % 2 === seat.number ? seat.roll() : seat.expect(index));
  console.log(`Seat ${roll.seat} rolls ${roll.dice}`);
}
await seat.stop();
const { verdict, proofs } = await seat.result(); // Rejects with a Finding if the house cheated.
console.log(verdict, proofs[0].commitment);
