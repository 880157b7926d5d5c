// What has been checked of a scene's log on this device, and what is left to the command, as the keys of sentences.

import { keysThatHold } from "../checklist.js";
import { endsSigned } from "../record.js";

/** @param {import("./state.js").Scene} scene */
export function depthOf({ journal, rolls, rounds, log }) {
  const revealed = journal.rolls.size - journal.withheld.length;
  const landed = rounds.some((round) => round.manifest);
  const veiled = rounds.some((round) => round.veiled.length);
  const faces = rolls.depthOfFaces;
  const passed = {
    check_scene_order: true,
    check_signatures: endsSigned(log),
    check_journal_chain: journal.entries.length,
    check_journal_openings: revealed,
    check_promises: revealed + rolls.thrown.length,
    ...faces.passed,
    check_scene_rounds: landed,
  };
  const left = {
    left_notation: revealed + rolls.thrown.length,
    ...faces.left,
    left_withheld: journal.withheld.length,
    left_secret: veiled,
    left_d20s: veiled,
    left_signature: rounds.some((round) => round.beacon),
    left_lanes: landed,
    left_corrections: landed,
  };
  return { passed: keysThatHold(passed), left: keysThatHold(left) };
}
