// What each player is told of the other while a rematch is on offer. The seat must have `stayAfterClose`.

import { say } from "./language.js";
import { playerName } from "./story.js";

/** @typedef {import("../core/spectator.js").Spectator} Client at a closed table */

/** For the result card: empty unless the opponent is waiting for a rematch. @param {Client} client */
export function rematchOffer({ closed, connected, offered, checker: { seat, table } }) {
  if (!closed || !connected || !table || seat === null || !offered[1 - seat]) return "";
  return say("rematch_offered", { name: playerName(table, 1 - seat) });
}

/** For whoever has offered: empty unless the opponent has gone. @param {Client} client */
export function opponentLeft({ closed, connected, offered, presence, checker: { seat, table } }) {
  // The house has told who is there once this seat is among them.
  if (!closed || !connected || !table || seat === null || !presence[seat]) return "";
  return presence[1 - seat] || offered[1 - seat] ? "" : say("rematch_left", { name: playerName(table, 1 - seat) });
}
