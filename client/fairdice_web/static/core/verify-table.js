// The checks of a table's record.

import { gamesOf } from "./audit.js";
import { keysThatHold } from "./checklist.js";
import { checkHouseKey, checkSignatures, replay } from "./record.js";
import { checkSeen, seenCheck } from "./seal-seen.js";
import { readEvent } from "./shapes.js";
import { Table } from "./table.js";
import { gapWithWitnesses } from "./verify-witnesses.js";

/** @typedef {import("./checklist.js").Checklist} Checklist */

/** The check that a code fails, where it is not the order of events. @type {Record<string, string>} */
const FAILS = {
  illegal_action: "check_plays",
  bad_signature: "check_signatures",
  copied_pledge: "check_secrets",
  broken_pledge: "check_secrets",
  broken_link: "check_secrets",
  commitment_mismatch: "check_seal",
  not_revealed: "check_seal",
  dice_mismatch: "check_rolls",
};

/** @param {import("./shapes.js").Message} record @param {Checklist} checks @param {import("./verify.js").Given} given */
export async function checkTable(record, checks, { seal, houseKey, witnesses, progress }) {
  checks.expect({ check_order: true, check_secrets: true, check_seal: true, check_rolls: true });
  checks.expect({ check_signatures: true, check_house_key: houseKey, [seenCheck(seal)]: seal });
  checks.expect({ check_witness: witnesses.length, check_whole: true });
  await checkHouseKey(record, checks, houseKey);
  const table = await checks.blaming(
    (code) => FAILS[code] ?? "check_order",
    () => replay(record, Table, readEvent, progress),
  );
  if (table.rulesGap()) {
    checks.drop("check_order");
    checks.pass("check_order_as_ruled");
    checks.expect({ check_rulings: true });
  } else checks.pass("check_order");
  if (table.turns.refereed && table.games.some(({ rolls }) => rolls.length)) checks.pass("check_plays");
  tickDice(table, checks);
  await checkSignatures(table, record, checks);
  await checkSeen(
    seal,
    table.games.map(({ scheme }) => scheme.seal),
    checks,
  );
  const finding = await checks.blaming(
    () => "check_witness",
    () => gapWithWitnesses(witnesses, table, record),
  );
  if (witnesses.length && witnesses.every(({ checker }) => checker.seen.length >= table.log.length))
    checks.pass("check_witness");
  if (!finding && !table.gap()) checks.pass("check_whole");
  else if (table.finished) checks.drop("check_whole"); // It was made, and the report says what it found.
  const unproved = {
    unproved_assertion: !witnesses.length,
    unproved_same_log: new Set(witnesses.map(({ checker }) => checker.seat)).size < 2,
    unproved_before_takeover: witnesses.some(({ checker }) => checker.unwitnessed),
    unproved_forfeit: !finding && table.gap(),
    unproved_own_rules:
      table.settings.rules.referee === "dice" && table.games.some((game) => game.moves[0] ?? game.statements[0]),
    unproved_peeking: !table.blind,
  };
  return { table, finding, games: gamesOf(table), unproved: keysThatHold(unproved) };
}

/** Blind dice are checked as they come. Under a sealed seed, the secrets are checked when they are mixed, and the seal
 * and the rolls only when the game ends. @param {Table} table @param {Checklist} checks */
function tickDice({ games, blind }, checks) {
  const sealed = games.filter(({ scheme }) => scheme.seal);
  const rolled = games.filter(({ rolls }) => rolls.length);
  const withSecrets = games.filter(({ scheme, rolls }) => scheme.given.length || (blind ? rolls.length : scheme.ready));
  /** @param {string} key @param {typeof games} concerned @param {(game: typeof games[number]) => unknown} wasChecked */
  const tick = (key, concerned, wasChecked) => {
    if (!concerned.length) checks.drop(key);
    else if (blind || concerned.every(wasChecked)) checks.pass(key);
  };
  tick("check_secrets", withSecrets, ({ scheme }) => scheme.ready);
  tick("check_seal", sealed, ({ ended }) => ended);
  tick("check_rolls", rolled, ({ ended }) => ended);
}
