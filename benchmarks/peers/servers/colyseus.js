// A Colyseus room for each table, on the default transport. A roll is broadcast at once, where a change of
// state would wait for the next patch.

import { defineRoom, defineServer, Room } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { newRoller } from "./dice.js";

class DiceRoom extends Room {
  maxClients = 2;
  // There is no state to patch, so the default of 50 ms would burn CPU for nothing. Null would tick faster still.
  patchRate = 1000;

  roll = newRoller();
  rolls = 0;

  messages = {
    roll: (client) => {
      const seat = this.rolls % 2;
      if (client !== this.clients[seat]) return client.send("refused", "out of turn");
      const index = this.rolls++;
      this.broadcast("rolled", { seat, index, dice: this.roll(index) });
    },
  };
}

const transport = new WebSocketTransport();
const server = defineServer({ transport, rooms: { dice: defineRoom(DiceRoom) }, greet: false });
await server.listen(0, "127.0.0.1");
console.log(`Serving on http://127.0.0.1:${transport.server.address().port}`);
