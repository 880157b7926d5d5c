// Checks a round in Tabled's format against its seal and its commitment, and says what is left unchecked.

import { Finding, demand, sha256 } from "../bytes.js";
import { Checklist } from "../checklist.js";
import { CHAINS, firstBeaconAfter } from "./drand.js";
import { MANIFEST, OPENINGS, readRoundFile, spellingsOf } from "./manifest.js";
import { checkTape, seedText, stream } from "./tape.js";

/** @typedef {import("../shapes.js").Message} Message */

/** The check that a code fails, in whichever step it is found. @type {Record<string, string>} */
const FAILS = {
  round_malformed: "check_round_shape",
  round_commitment_mismatch: "check_round_commitment",
  round_wrong_secret: "check_round_secret",
};

/** Throws a Finding if the files are false. `passed` and `left` are the keys of sentences.
 * @param {string} manifestText @param {string} [openingsText]
 * @param {{seal?: string, commitment?: string}} [seen] before the narrator, and the beacon, spoke */
export async function checkRound(manifestText, openingsText, { seal, commitment } = {}, checks = new Checklist()) {
  const [manifest, openings] = await checks.blaming(
    () => "check_round_shape",
    () => [
      readRoundFile(manifestText, MANIFEST),
      openingsText ? readRoundFile(openingsText, OPENINGS) : { opened: [] },
    ],
  );
  const { veil, beacon, actions } = manifest;
  const { secret, opened } = openings;
  checks.expect({
    check_round_seal: seal,
    check_round_commitment: commitment,
    check_round_secret: secret,
    check_round_beacon: beacon && veil,
    check_round_tape: true,
    check_round_d20s: opened.length,
  });
  /** For a step that earns its tick only under a condition. @template T @param {string} key @param {() => T} step */
  const attempt = (key, step) => checks.blaming((code) => FAILS[code] ?? key, step);
  const seals = await Promise.all(spellingsOf(manifestText).map(sha256));
  if ((commitment && seals.includes(commitment)) || (seal && seal === veil?.commit)) throw mistake("anchors_swapped");
  if (seal) await checks.run("check_round_seal", () => demand(seals.includes(seal), "round_seal_mismatch"));
  if (await areAnotherRounds(openings, manifest)) throw mistake("round_other_openings");
  await attempt("check_round_secret", () => checkSecret(manifest, secret, commitment));
  if (commitment) checks.pass("check_round_commitment");
  if (beacon) await attempt("check_round_beacon", () => checkBeaconNumber(manifest));
  if (beacon && veil) checks.pass("check_round_beacon");
  const { lanes, poolsKnown } = await checks.run("check_round_tape", () => checkTape(manifest));
  await attempt("check_round_d20s", () => checkHeroes(manifest, openings, lanes));
  if (secret) checks.pass("check_round_secret"); // Only now has it given each hero's key.
  if (opened.length) checks.pass("check_round_d20s");
  checks.expect({
    left_seal: !seal,
    left_commitment: veil && !commitment,
    round_unkeyed: !veil,
    left_secret: veil && !secret,
    left_d20s: opened.length < actions.length,
    round_unknown_pool: !poolsKnown,
    round_no_beacon: !beacon,
    left_signature: beacon,
  });
  return { manifest, openings, ...checks.outcome };
}

/** What was given belongs elsewhere, which says nothing about the round. @param {string} cause */
function mistake(cause) {
  return new Finding("invalid_arguments", { cause }, "unreadable");
}

/** @param {Message} opening */
function commitmentTo({ d20, salt }) {
  return sha256([...d20, salt].join("|"));
}

/** Nothing in them is this round's: no hero's dice, and not the secret. @param {Message} openings @param {Message} manifest */
async function areAnotherRounds({ opened, secret }, { actions, veil }) {
  const committed = new Set(actions.map((/** @type {Message} */ action) => action.d20c));
  const fits = (await Promise.all(opened.map(commitmentTo))).map((one) => committed.has(one));
  if (secret && veil) fits.push((await sha256(secret)) === veil.commit);
  return fits.length > 0 && !fits.includes(true);
}

/** @param {Message} manifest @param {string} [secret] @param {string} [commitment] */
async function checkSecret({ v, veil }, secret, commitment) {
  demand(Boolean(veil?.main) === (v === 8), "round_malformed", { detail: "veil.main" });
  demand(!commitment || veil?.commit === commitment, "round_commitment_mismatch");
  if (!secret) return;
  demand(veil, "round_malformed", { detail: "secret" });
  demand((await sha256(secret)) === veil.commit, "round_wrong_secret");
  demand(!veil.main || veil.main === (await sha256(`${secret}:main`)), "round_wrong_secret");
}

/** @param {Message} manifest */
function checkBeaconNumber({ beacon, veil }) {
  demand(Object.hasOwn(CHAINS, beacon.chain), "round_malformed", { detail: "beacon.chain" });
  const first = veil ? firstBeaconAfter(beacon.chain, Date.parse(veil.at)) : beacon.round;
  demand(beacon.round === first, "round_wrong_beacon", { detail: `${beacon.round} ≠ ${first}` });
}

/** @param {Message} manifest @param {Message} openings @param {Map<string, import("./tape.js").Lane>} lanes */
async function checkHeroes(manifest, { opened, secret }, lanes) {
  const byHero = new Map(opened.map((/** @type {Message} */ opening) => [opening.id, opening]));
  const known = manifest.actions.filter((/** @type {Message} */ action) => byHero.has(action.id));
  demand(known.length === opened.length, "round_malformed", { detail: "opened" });
  for (const { id, d20c } of manifest.actions) {
    const opening = byHero.get(id);
    demand(opening || !secret, "round_hero_unopened", { detail: id });
    if (!opening) continue;
    const { key, d20, luck } = opening;
    if (manifest.veil) demand(key && (!secret || key === (await sha256(`${secret}:${id}`))), "round_wrong_secret");
    const faces = manifest.veil
      ? Array(6)
          .fill(20)
          .map(stream(`${seedText(manifest)}:d20:${id}:${key}`))
      : [...(lanes.get(`hero:${id}:d20`)?.faces ?? [])];
    // A halfling rerolls a natural 1, and nothing else.
    const rolled = [0, 1, 2].map((at) => (!luck?.includes(at) || faces.shift() === 1 ? faces.shift() : 0));
    demand(`${rolled}` === `${d20}` && (await commitmentTo(opening)) === d20c, "round_d20_mismatch", { detail: id });
    demand(manifest.veil || !faces.length, "round_wrong_lanes");
  }
}
