// The peers' dice: the same HMAC-SHA256, message length and byte rejection as a sealed fairdice roll.

import { createHmac, randomBytes } from "node:crypto";

const MESSAGE_BYTES = 110; // A label, a game id, two contributions, and then the two counters.
const FIRST_REJECTED = 252;

export function newRoller() {
  const key = randomBytes(32);
  const message = randomBytes(MESSAGE_BYTES);
  return (index) => {
    const dice = [];
    message.writeUInt32BE(index, MESSAGE_BYTES - 8);
    for (let block = 0; dice.length < 2; block++) {
      message.writeUInt32BE(block, MESSAGE_BYTES - 4);
      // Asking for a Buffer instead of a string would nearly double the cost of the HMAC.
      const bytes = createHmac("sha256", key).update(message).digest("latin1");
      for (let at = 0; at < bytes.length && dice.length < 2; at++) {
        const byte = bytes.charCodeAt(at);
        if (byte < FIRST_REJECTED) dice.push((byte % 6) + 1);
      }
    }
    return dice;
  };
}
