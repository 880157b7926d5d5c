// What has been checked of a scene's log on this device, and what is left to the command, as the keys of sentences.

import { keysThatHold } from "../tabletop/round.js";

/** @param {import("./state.js").Scene} scene */
export function depthOf({ journal, rolls, rounds, log }) {
  const revealed = journal.rolls.size - journal.withheld.length;
  const landed = rounds.some((round) => round.manifest);
  const passed = {
    check_scene_order: true,
    check_signatures: log.at(-1)?.startsWith('{"type":"signed"'),
    check_journal_chain: journal.entries.length,
    check_journal_openings: revealed,
    check_promises: revealed + rolls.thrown.length,
    check_scene_rounds: landed,
  };
  const left = {
    left_notation: journal.rolls.size + rolls.thrown.length,
    left_withheld: journal.withheld.length,
    left_secret: rounds.some((round) => round.veiled.length),
    left_signature: rounds.some((round) => round.beacon),
    left_lanes: landed,
    left_corrections: landed,
  };
  return { passed: keysThatHold(passed), left: keysThatHold(left) };
}
