// The tab's title, which says when it is this player's turn.

import { say } from "../language.js";

let prefix = "";

/** @param {boolean} isOwnTurn */
export function showTurnInTitle(isOwnTurn) {
  const plain = document.title.startsWith(prefix) ? document.title.slice(prefix.length) : document.title;
  prefix = isOwnTurn ? `● ${say("title_your_turn")} · ` : "";
  if (document.title !== prefix + plain) document.title = prefix + plain;
}
