// Checks one game's proof, in the order and with the codes of docs/formats.md.

import { gameOfProof } from "./audit.js";
import { demand } from "./bytes.js";
import { KINDS, MAX_ROLLS, blindRoll, blindSeal, chain, checkDice, hashSettings } from "./dice.js";
import { sealedRoller, sealedSeal } from "./dice.js";
import { isCount, isObject } from "./fields.js";
import { checkSeen, seenCheck } from "./seal-seen.js";
import { MAX_DICE, areFacesOf, isSides, sidesIn } from "./sides.js";

const COMMON = ["gameId", "playerIds", "settings", "commitment", "rolls"];

/** @typedef {import("./checklist.js").Checklist} Checklist */

/** Throws a Finding unless the seal and every roll recompute.
 * @param {any} proof @param {Checklist} checks @param {string} expectedSeal @param {import("./dice.js").Progress} [progress] */
export async function checkProof(proof, checks, expectedSeal, progress) {
  const blind = ["fairdice-blind/1", "fairdice-blind/2"].includes(proof?.format);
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
    recompute = (/** @type {number} */ index, /** @type {readonly number[]} */ sides) =>
      blindRoll(gameId, index, linksFor(index), sides);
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
  const anyDice = ["fairdice-sealed/2", "fairdice-blind/2"].includes(proof.format);
  const own = blind ? ["format", "tips", "links"] : [anyDice ? "format" : "version", "contributions", "seed"];
  requireFields(proof, [...COMMON, ...own]);
  demand(blind || anyDice || proof.version === 1, "invalid_transcript", { field: "version" });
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
  const listed = anyDice ? rolls.reduce((sum, roll) => sum + (Array.isArray(roll?.dice) ? roll.dice.length : 0), 0) : 0;
  demand(rolls.length <= MAX_ROLLS && listed <= MAX_DICE, "roll_limit_exceeded");
  demand(!rolls.length || contributions.every(Boolean), "missing_contribution");
  const fields = ["index", "dice", "kind", ...(anyDice ? ["sides"] : [])];
  rolls.forEach((roll, position) => checkShape(roll, position, fields));
  demand(players[0] !== players[1], "duplicate_player_ids");
  return { gameId, terms, seed, seal, tips, links, contributions, rolls };
}

/** @param {any} roll @param {number} position @param {string[]} fields */
function checkShape(roll, position, fields) {
  const field = `rolls[${position}]`;
  const whole = isObject(roll) && Object.keys(roll).length === fields.length && fields.every((name) => name in roll);
  demand(whole, "invalid_transcript", { field });
  demand(isCount(roll.index), "invalid_counter", { field: `${field}.index` });
  demand(roll.index === position, "counter_gap", { roll: position });
  const hasDice = (!("sides" in roll) || isSides(roll.sides)) && areFacesOf(roll.dice, sidesIn(roll));
  demand(hasDice && KINDS.includes(roll.kind), "invalid_transcript", { field });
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
