// The checks of a journal, a scene's record and a Tabled round. None of them can end in "verified" here: the dice
// notation and the beacons' signatures are left to the command.

import { Finding, demand } from "./bytes.js";
import { keysThatHold } from "./checklist.js";
import { unreadable } from "./reading.js";
import { checkHouseKey, checkSignatures, replay } from "./record.js";
import { depthOf } from "./scene/depth.js";
import { readSceneEvent } from "./scene/events.js";
import { Scene } from "./scene/state.js";
import { parsed } from "./shapes.js";
import { depthOfFaces } from "./tabletop/faces.js";
import { checkJournal } from "./tabletop/journal.js";
import { checkRound } from "./tabletop/round.js";
import { continueWitnesses } from "./verify-witnesses.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {import("./checklist.js").Checklist} Checklist */
/** @typedef {import("./verify.js").Given} Given */
/** @typedef {(text: string, document: Message, checks: Checklist, given: Given) => Promise<{withheld?: number, finding?: Finding}>} Check */

/** @param {"journal" | "scene" | "round"} kind @param {Parameters<Check>} inputs */
export async function checkTabletop(kind, ...inputs) {
  if (kind !== "scene" && inputs[3].witnesses.length) throw unreadable("invalid_arguments", "witness_needs_record");
  const found = await { journal, scene, round }[kind](...inputs);
  return { ...found, finding: found.finding ?? new Finding("left_to_command", {}, "incomplete") };
}

/** @type {Check} */
async function journal(text, document, checks, { seal, progress }) {
  if (seal) throw unreadable("invalid_arguments", "journal_has_no_seal");
  const {
    entries,
    revealed: openings,
    withheld,
  } = await checks.blaming(
    (code) => (code.endsWith("-opening") ? "check_journal_openings" : "check_journal_chain"),
    () => checkJournal(text, document, progress),
  );
  const [revealed, faces] = [openings.length, depthOfFaces(openings)];
  checks.pass(
    ...keysThatHold({ check_journal_chain: entries.length, check_journal_openings: revealed, ...faces.passed }),
  );
  checks.expect({ left_notation: revealed, ...faces.left, left_withheld: withheld.length, left_journal_alone: true });
  return { withheld: withheld.length };
}

/** @type {Check} */
async function scene(_, record, checks, { seal, houseKey, witnesses, progress }) {
  await checkHouseKey(record, checks, houseKey);
  const found = await checks.blaming(
    (code) => (code === "bad_signature" ? "check_signatures" : "check_scene_rules"),
    () => replay(record, Scene, readSceneEvent, progress),
  );
  const { passed, left } = depthOf(found);
  checks.pass(...passed);
  checks.expect(Object.fromEntries(left.map((key) => [key, true])));
  checks.expect({ check_signatures: true, check_house_key: houseKey, check_seen: seal });
  checks.expect({ left_house_key: !houseKey });
  await checkSignatures(found, record, checks);
  const known = found.rounds.flatMap((one) => [one.seal, one.lock.commit]);
  if (seal) await checks.run("check_seen", () => demand(known.includes(seal), "observed_commitment_mismatch"));
  const unwitnessed = await checks.blaming(
    () => "check_witness",
    () => continueWitnesses(witnesses, found),
  );
  if (witnesses.length && !unwitnessed) checks.pass("check_witness");
  // One witness that saw a lock in time is enough for that round.
  const timely = new Set(witnesses.flatMap(({ checker }) => [...checker.timely]));
  const late = new Set(witnesses.flatMap(({ checker }) => [...checker.late]).filter((round) => !timely.has(round)));
  checks.expect({
    left_lock_time: found.rounds.some(({ beacon, number }) => beacon && !timely.has(number)),
    left_decisions: Boolean(unwitnessed) || witnesses.some(({ checker }) => checker.unvouched.size),
    left_goes_on: !found.closed,
  });
  const isSigned = record.receipts?.length || found.log.some((line) => line.startsWith('{"type":"signed"'));
  const isCutShort = !isSigned || (record.accusation && !found.closed);
  const cutShort = new Finding("table_unfinished", { cause: "scene_unfinished" }, "incomplete");
  return { withheld: found.journal.withheld.length, finding: isCutShort ? cutShort : found.gap(late) };
}

/** @type {Check} */
async function round(text, manifest, checks, { seal, commitment, openings }) {
  if ("opened" in manifest) throw unreadable("invalid_arguments", "openings_for_manifest");
  if (Number.isInteger(manifest.v) && manifest.v !== 7 && manifest.v !== 8)
    throw unreadable("unsupported_format", "newer_format", { detail: `manifest v${manifest.v}` });
  if (openings && !parsed(openings)?.opened) throw unreadable("invalid_arguments", "not_round_openings");
  await checkRound(text, openings, { seal, commitment }, checks);
  checks.expect({ left_round_alone: true });
  return {};
}
