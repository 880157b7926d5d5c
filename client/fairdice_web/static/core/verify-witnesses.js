// Holds a record or a proof against what seats saw, with the verdicts of `fairdice verify --witness`.

import { Finding, demand } from "./bytes.js";
import { pledgeOf } from "./dice.js";
import { unreadable } from "./reading.js";
import { sidesIn } from "./sides.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {import("./recall.js").Recalled} Recalled */
/** @typedef {import("./table.js").Table} Table */

/** If a record is a client's evidence, that client's witness names the cheat best.
 * @param {Recalled[]} witnesses @param {Message} record */
export function caughtIn(witnesses, { events }) {
  const isEvidenceOf = (/** @type {string[]} */ received) =>
    Array.isArray(events) && (received.length ? received.every((line, n) => line === events[n]) : !events.length);
  return witnesses.find(({ caught, checker }) => caught && isEvidenceOf(checker.record().events))?.caught;
}

/** Shows each seat the rest of the log, as if it had stayed connected. Gives a finding if a seat acts in that part.
 * @param {Recalled[]} witnesses @param {{id: string, houseKey: string, log: string[]}} machine */
export async function continueWitnesses(witnesses, { id, houseKey, log }) {
  for (const { name, checker, caught } of witnesses) {
    if (caught && checker.welcome?.tableId === id) throw caught;
    if (checker.table?.id !== id) throw ofOtherTable(name);
    demand(checker.table.houseKey === houseKey, "wrong_house_key");
  }
  let unwitnessed;
  for (const { checker } of witnesses) {
    demand(
      log.every((line, n) => line === (checker.seen[n] ?? line)),
      "log_forked",
    );
    try {
      for (const event of log.slice(checker.seen.length)) await checker.take({ type: "saw", event });
    } catch (error) {
      if (!(error instanceof Finding) || error.code !== "forged_decision") throw error;
      // The witness may be an old copy, or the seat may have moved to another device.
      unwitnessed ??= new Finding("decision_unwitnessed", {}, "incomplete");
    }
  }
  return unwitnessed;
}

/** Why a table's record is only incomplete beside these witnesses, if it is.
 * @param {Recalled[]} witnesses @param {Table} table @param {Message} record @returns {Promise<Finding | undefined>} */
export async function gapWithWitnesses(witnesses, table, record) {
  const checkers = witnesses.map(({ checker }) => checker);
  const sawItAll = checkers.some(({ seen }) => seen.length === table.log.length);
  const [unwitnessed, inLog] = [await continueWitnesses(witnesses, table), table.gap()];
  if (!table.finished) {
    const waitedInVain = sawItAll && record.accusation === "house_silent";
    return waitedInVain ? new Finding("house_silent", { cause: "table_unfinished" }, "incomplete") : inLog;
  }
  if (unwitnessed) return unwitnessed;
  const unlogged = checkers.map((one) => one.gap()).find((gap) => gap && gap.facts.giver !== inLog?.facts.giver);
  if (unlogged || !inLog || inLog.code !== "secret_unanswered" || table.charged === undefined) return unlogged ?? inLog;
  // A forfeit pays the most that any dice could have, so its winner has lost nothing by a roll that never came.
  const seats = checkers.map(({ seat }) => seat);
  const loserGotNoDice = seats.includes(table.charged) && inLog.facts.giver === table.charged;
  return seats.includes(1 - table.charged) && !loserGotNoDice ? undefined : inLog;
}

/** Throws unless a proof that holds in itself is of the game that was seen.
 * @param {Recalled} witness @param {Message} proof @returns {Promise<{sawEnd: boolean, gap?: Finding}>} */
export async function compareProof({ name, entries, checker, caught }, proof) {
  /** @type {Table | undefined} */
  const table = checker.intended.scene ? undefined : checker.table;
  const { tableId, game: number } = proof.settings ?? {};
  const game = table?.games.find(
    (one) => one.id === proof.gameId.toLowerCase() || (tableId === table.id && number === one.number),
  );
  if (caught && checker.welcome && checker.welcome.tableId === (game ? table?.id : tableId)) throw caught;
  if (!table || !game?.scheme.seal) throw ofOtherTable(name);

  const { scheme, rolls, ended } = game;
  demand(proof.commitment.toLowerCase() === scheme.seal, "proof_differs", { field: "commitment" });
  for (const [seat, contribution] of (proof.contributions ?? []).entries()) {
    const pledge = "pledges" in scheme && scheme.pledges.get(seat);
    const isPledged = contribution === null || (await pledgeOf(scheme.seal, seat, contribution)) === pledge;
    demand(isPledged, "proof_differs", { field: `contributions[${seat}]` });
  }
  for (const [index, told] of game === table.game ? checker.told : []) {
    demand(`${proof.rolls[index]?.dice ?? told}` === `${told}`, "false_faces", { roll: index });
  }
  const spelled = (/** @type {Message[]} */ all) =>
    all.map((roll) => `${roll.dice ?? proof.rolls[roll.index]?.dice} ${sidesIn(roll)}${roll.kind}`).join();
  const claimed = ended ? proof.rolls : proof.rolls.slice(0, rolls.length);
  demand(spelled(claimed) === spelled(rolls), "proof_differs", { field: "rolls" });

  const contributed = entries.some(({ command }) => command?.type === "contribute" && command.game === game.number);
  const gotNoDice = checker.linkOut
    ? proof.rolls.length <= rolls.length
    : contributed && !scheme.ready && proof.contributions?.includes(null);
  const wonByForfeit = table.finished && table.charged === 1 - checker.seat;
  const isUnanswered = gotNoDice && game === table.game && !wonByForfeit;
  return { sawEnd: Boolean(ended), gap: isUnanswered ? table.unanswered(checker.seat) : undefined };
}

/** @param {string} path */
export function ofOtherTable(path) {
  return unreadable("invalid_arguments", "witness_of_other_table", { path });
}
