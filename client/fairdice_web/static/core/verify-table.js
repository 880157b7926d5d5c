// The checks of a table's record.

import { demand } from "./bytes.js";
import { keysThatHold } from "./checklist.js";
import { checkSignatures, replay } from "./record.js";
import { readEvent } from "./shapes.js";
import { Table } from "./table.js";

/** @typedef {import("./checklist.js").Checklist} Checklist */

/** The check that a code fails, where it is not the order of events. @type {Record<string, string>} */
const FAILS = {
  bad_signature: "check_signatures",
  copied_pledge: "check_secrets",
  broken_pledge: "check_secrets",
  broken_link: "check_secrets",
  commitment_mismatch: "check_seal",
  not_revealed: "check_seal",
  dice_mismatch: "check_rolls",
};

/** @param {import("./shapes.js").Message} record @param {Checklist} checks @param {import("./verify.js").Given} given */
export async function checkTable(record, checks, { seal, houseKey, progress }) {
  checks.expect({ check_order: true, check_secrets: true, check_seal: true, check_rolls: true });
  checks.expect({ check_signatures: true, check_house_key: houseKey, check_seen: seal, check_whole: true });
  const table = await checks.blaming(
    (code) => FAILS[code] ?? "check_order",
    () => replay(record, Table, readEvent, progress),
  );
  checks.pass("check_order");
  tickDice(table, checks);
  await checkSignatures(table, record, checks, houseKey);
  const seals = table.games.map(({ scheme }) => scheme.seal);
  if (seal) await checks.run("check_seen", () => demand(seals.includes(seal), "observed_commitment_mismatch"));
  const finding = table.gap();
  if (!finding) checks.pass("check_whole");
  else if (table.finished) checks.drop("check_whole"); // It was made, and the finding says what it found.
  const games = table.games
    .filter((game) => game.ended && game.scheme.seal)
    .map(({ scheme, rolls }) => ({ seal: scheme.seal, rolls }));
  const unproved = { unproved_assertion: true, unproved_peeking: !table.blind };
  return { table, finding, games, unproved: keysThatHold(unproved) };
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
