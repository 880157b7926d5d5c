// A boardgame.io match for each table, in its default in-memory store. The framework checks the turn.

import { createRequire } from "node:module";

import { newRoller } from "./dice.js";

// Its entry points are folders, which `import` cannot resolve.
const { Origins, Server } = createRequire(import.meta.url)("boardgame.io/server");

// The state must be plain JSON and is copied for each move and each player, so the secrets stay out of it.
const rollers = [];

const game = {
  name: "dice",
  minPlayers: 2,
  maxPlayers: 2,
  disableUndo: true,
  setup: () => ({ roller: rollers.push(newRoller()) - 1, index: -1, dice: null }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    roll: {
      client: false,
      move: ({ G }) => {
        G.dice = rollers[G.roller](++G.index);
      },
    },
  },
};

// The port goes to `listen` as it is, and this is the only way to name a host.
const port = { host: "127.0.0.1", port: 0 };
const { appServer } = await Server({ games: [game], origins: [Origins.LOCALHOST] }).run({ port });
console.log(`Serving on http://127.0.0.1:${appServer.address().port}`);
