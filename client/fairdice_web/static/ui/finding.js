// A finding as one sentence that a player understands.

import { explain, has, nameOr, say } from "./language.js";

/** Names the game, the roll and the player, as far as the finding knows them. `explain` gives the technical account.
 * @param {import("../core/bytes.js").Finding} finding */
export function findingSentence(finding, path = "") {
  const { code, facts, verdict } = finding;
  if (!("game" in facts) || verdict !== "invalid") return explain(finding, path);
  const place = say(facts.rollNumber ? "place_roll" : "place_game", facts);
  const player = "player" in facts && nameOr(String(facts.playerName), Number(facts.player));
  const keys = [...(player ? [`found_${code}_${facts.action}`, `found_${code}_by`] : []), `found_${code}`];
  return say(keys.find(has) ?? "found_other", { place, player });
}
