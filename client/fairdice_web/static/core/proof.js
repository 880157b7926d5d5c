// Checks one game's proof, in the order and with the codes of docs/formats.md.

import { gameOfProof } from "./audit.js";
import { demand } from "./bytes.js";
import { KINDS, MAX_ROLLS, blindRoll, blindSeal, chain, checkDice, hashSettings } from "./dice.js";
import { sealedRoller, sealedSeal } from "./dice.js";
import { isCount, isFace, isObject } from "./fields.js";
import { checkSeen, seenCheck } from "./seal-seen.js";

const COMMON = ["gameId", "playerIds", "settings", "commitment", "rolls"];

/** @typedef {import("./checklist.js").Checklist} Checklist */

/** Throws a Finding unless the seal and every roll recompute.
 * @param {any} proof @param {Checklist} checks @param {string} expectedSeal @param {import("./dice.js").Progress} [progress] */
export async function checkProof(proof, checks, expectedSeal, progress) {
  const blind = proof?.format === "fairdice-blind/1";
  checks.expect({
    check_shape: true,
    [seenCheck(expectedSeal)]: expectedSeal,
    check_seal: true,
    check_links: blind,
    check_rolls: true,
  });
  const { gameId, terms, seed, seal, tips, links, contributions, rolls } = await checks.run("check_shape", () =>
    readProof(proof, blind, checks, expectedSeal),
  );
  if (!rolls.length) checks.drop("check_rolls");
  await checks.run("check_seal", async () =>
    demand(seal === (await (tips ? blindSeal(terms, tips) : sealedSeal(terms, seed))), "commitment_mismatch"),
  );

  /** Blind dice take two passes, of which each is half of the work. @type {(half: number) => import("./dice.js").Progress} */
  const stage = (half) => (done, total) => progress?.(half * total + done, 2 * total);
  let recompute;
  if (tips && links) {
    const chains = await Promise.all(links.map((last, party) => chain(gameId, party, rolls.length, last, stage(0))));
    await checks.run("check_links", () =>
      tips.forEach((tip, party) => demand(chains[party][0] === tip, "link_mismatch", { field: `links[${party}]` })),
    );
    const linksFor = (/** @type {number} */ index) => chains.map((one) => one[index + 1]);
    recompute = (/** @type {number} */ index) => blindRoll(gameId, index, linksFor(index));
  } else {
    recompute = await sealedRoller(gameId, seed, contributions);
  }
  if (rolls.length) await checks.run("check_rolls", () => checkDice(rolls, recompute, blind ? stage(1) : progress));
  return { scheme: blind ? "blind" : "sealed", ...gameOfProof(proof) };
}

/** The format has the seal that was seen compared before the rolls are read.
 * @param {any} proof @param {boolean} blind @param {Checklist} checks @param {string} expectedSeal */
async function readProof(proof, blind, checks, expectedSeal) {
  demand(isObject(proof), "invalid_transcript", { field: "$" });
  requireFields(proof, [...COMMON, ...(blind ? ["format", "tips", "links"] : ["version", "contributions", "seed"])]);
  demand(blind || proof.version === 1, "invalid_transcript", { field: "version" });
  const gameId = uuid(proof.gameId, "gameId");
  const players = list(proof, "playerIds", 2, uuid);
  const terms = gameId + (await hashSettings(proof.settings)) + players.join("");
  const seed = blind ? "" : bytes(proof.seed, "seed");
  const seal = bytes(proof.commitment, "commitment");
  await checkSeen(expectedSeal, [seal], checks);
  const [tips, links] = blind ? [list(proof, "tips", 3, bytes), list(proof, "links", 3, bytes)] : [];
  const contributions = blind
    ? []
    : list(proof, "contributions", 2, (hex, field) => (hex === null ? "" : bytes(hex, field)));

  /** @type {import("./dice.js").Roll[]} */
  const rolls = proof.rolls;
  demand(Array.isArray(rolls), "invalid_transcript", { field: "rolls" });
  demand(rolls.length <= MAX_ROLLS, "roll_limit_exceeded");
  demand(!rolls.length || contributions.every(Boolean), "missing_contribution");
  rolls.forEach(checkShape);
  demand(players[0] !== players[1], "duplicate_player_ids");
  return { gameId, terms, seed, seal, tips, links, contributions, rolls };
}

/** @param {any} roll @param {number} position */
function checkShape(roll, position) {
  const field = `rolls[${position}]`;
  const whole = isObject(roll) && Object.keys(roll).length === 3 && "index" in roll && "dice" in roll && "kind" in roll;
  demand(whole, "invalid_transcript", { field });
  demand(isCount(roll.index), "invalid_counter", { field: `${field}.index` });
  demand(roll.index === position, "counter_gap", { roll: position });
  const { dice, kind } = roll;
  demand(Array.isArray(dice) && dice.length === 2 && dice.every(isFace) && KINDS.includes(kind), "invalid_transcript", {
    field,
  });
}

/** @param {object} proof @param {string[]} fields */
function requireFields(proof, fields) {
  const field =
    fields.find((name) => !Object.hasOwn(proof, name)) ?? Object.keys(proof).find((name) => !fields.includes(name));
  demand(field === undefined, "invalid_transcript", { field: field ?? "" });
}

/** @param {any} proof @param {string} field @param {number} length @param {(item: any, field: string) => string} read */
function list(proof, field, length, read) {
  demand(Array.isArray(proof[field]) && proof[field].length === length, "invalid_transcript", { field });
  return proof[field].map((item, at) => read(item, `${field}[${at}]`));
}

/** @param {unknown} text @param {string} field */
function uuid(text, field) {
  demand(typeof text === "string" && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text), "invalid_uuid", { field });
  return text.toLowerCase();
}

/** @param {unknown} text @param {string} field */
function bytes(text, field) {
  demand(typeof text === "string" && text.length % 2 === 0 && !/[^\da-f]/i.test(text), "invalid_hex", { field });
  demand(text.length === 64, "invalid_bytes", { field });
  return text.toLowerCase();
}
