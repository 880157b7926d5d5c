// Checks that a roll's faces are those that its seed gives. That needs only the size of each die, which can be picked
// out of the expression. What the modifiers do with the faces, and so the total, is left to the command.
//
// Each check gives true, false, or undefined where it cannot tell which die a face belongs to.

import { streamOf } from "./stream.js";

/** @typedef {import("./entries.js").Fields} Fields */

const MOST_FACES = 300;
const MOST_SIDES = 1000;
const PLAIN_DICE = /(\d+)d(\d+|F)([^-+*/,]*)/g;
const DIE_SIZES = /(?<=[\d)])d(\d+|F\.1|F|\[-?\d+\.\.-?\d+\]|\()/g;
// Anything else may be notation that draws in some other way.
const KNOWN = /^(?:repeat|round|ceil|min|max|any:|die:|!p|[-\d +*/%^(),.:<>=!&|@$[\]{}abcdFfghklmorstu])*$/;
// Custom dice; names that may look like dice; and where a result does not show which dice had 1 taken off by `!p`.
const UNCLEAR = /d\{|look|!p.*t|\(.*!p/;

const NUMBER = "(?:0|[1-9]\\d*)";
const TEST = `[<>]=?${NUMBER}`;
const TERM =
  `${NUMBER}(?:d(?:${NUMBER}|F)(?:ro?(?:${TEST}|${NUMBER}))?(?:!!?p?)?(?:min${NUMBER})?(?:max${NUMBER})?` +
  `(?:[kd][hl]${NUMBER})?(?:${TEST})?)?`;
const SUM = `${TERM}(?:[-+*/]${TERM})*`;
const SURELY_CANONICAL = new RegExp(`^(?:${SUM}(?:, ${SUM})*|repeat\\(${SUM}, ${NUMBER}\\))$`);

/** An open roll's seed depends on its canonical form, which can be told here only for the everyday expressions.
 * @param {string} expression */
export function canonicalIfPlain(expression) {
  const tidied = expression
    .replace(/\s+/g, "")
    .replace(/(?<=^|[-+*/,])d/g, "1d")
    .replaceAll(",", ", ");
  return tidied.length <= 256 && SURELY_CANONICAL.test(tidied) ? tidied : undefined;
}

/** @param {string} seed @param {string} expression from `canonicalIfPlain` @param {number[]} faces as drawn */
export async function openFacesFollow(seed, expression, faces) {
  const times = Number(/^repeat.* (\d+)\)$/.exec(expression)?.[1] ?? 1);
  const sets = [...expression.matchAll(PLAIN_DICE)].map(([, count, size, rest]) => ({
    count: Number(count),
    size,
    rest,
  }));
  if (!sets.length) return faces.length ? false : undefined;
  const written = times * sets.reduce((sum, { count }) => sum + count, 0);
  const drawsMore = sets.some(({ rest }) => /[r!]/.test(rest));
  if (!written || faces.length > MOST_FACES || faces.length < written || (!drawsMore && faces.length > written))
    return false;
  if (drawsMore && new Set(sets.map(({ size }) => size)).size > 1) return undefined;
  const sizes = sets.flatMap(({ count, size }) => Array(count).fill(size));
  const draw = await streamOf(seed, "open");
  return faces.every((face, at) => face === faceOf(sizes[at % sizes.length], draw));
}

/** @param {Fields} opening */
export async function hiddenFacesFollow(opening) {
  const expression = opening.get("expression");
  const named = [...expression.matchAll(DIE_SIZES)].map(([, size]) => size);
  const isUnclear = named.includes("(") || UNCLEAR.test(expression);
  if (expression.length > 256 || !named.length || isUnclear || !KNOWN.test(expression)) return undefined;
  const sets = setsIn(opening.get("result")).filter((set) => /^\d+d/.test(String(set.get("notation"))));
  // `repeat`, and dice in an explosion's cap, are not rolled in the order in which they are written.
  const isOneSize = new Set(named).size === 1;
  if (!isOneSize && /repeat|!.*\(.*d/.test(expression)) return undefined;
  if (sets.length < named.length || sets.length > (isOneSize ? MOST_FACES : named.length)) return false;
  const draw = await streamOf(opening.get("seed"), opening.get("roll"));
  return sets.every((set, at) => {
    const told = facesDrawnFor(set);
    if (!told.length || told.length > MOST_FACES || !told.every(Number.isInteger)) return false;
    const drawn = told.map(() => faceOf(named[isOneSize ? 0 : at], draw));
    const isSorted = /s[ad]$/.test(set.get("notation"));
    return String(isSorted ? told.toSorted() : told) === String(isSorted ? drawn.toSorted() : drawn);
  });
}

/** Every set of dice in a result or a part of one, in the order in which they were rolled or judged.
 * @param {any} part as `readExactly` gives it @returns {Fields[]} */
export function setsIn(part) {
  if (Array.isArray(part)) return part.flatMap(setsIn);
  if (!(part instanceof Map)) return [];
  const isSet = part.get("type") === "dice";
  return isSet ? [...setsIn(part.get("parts")), part] : setsIn([...part.values()]);
}

/** A result may be forged, so it may have any shape. @param {Fields} set @returns {Fields[]} */
export function recordsOf(set) {
  const records = set.get("dice");
  return Array.isArray(records) ? records.filter((one) => one instanceof Map && Array.isArray(one.get("rolls"))) : [];
}

/** @param {Fields} set @returns {number[]} */
function facesDrawnFor(set) {
  const penetrates = set.get("notation").includes("!p");
  return recordsOf(set).flatMap((record) =>
    record.get("rolls").map((/** @type {number} */ amount, /** @type {number} */ at) => {
      return penetrates && (at > 0 || record.get("origin") === "explosion") ? amount + 1 : amount;
    }),
  );
}

/** NaN for a die that cannot be. @param {string} size @param {(low: number, high: number) => number} draw */
function faceOf(size, draw) {
  if (size === "F") return draw(-1, 1);
  if (size === "F.1") return [-1, 0, 0, 0, 0, 1][draw(1, 6) - 1];
  const [low, high] = size.startsWith("[") ? size.slice(1, -1).split("..").map(Number) : [1, Number(size)];
  return high >= low && high - low < MOST_SIDES ? draw(low, high) : NaN;
}

/** The sentences on faces that are true of these rolls, as `passed` and `left`. Rolls without dice do not count.
 * @param {{expression: string, facesFollow?: boolean}[]} rolls */
export function depthOfFaces(rolls) {
  const checked = rolls.some((roll) => roll.facesFollow);
  const left = rolls.some((roll) => !roll.facesFollow && /d/i.test(roll.expression.replaceAll(/round/gi, "")));
  return { passed: { check_faces: checked && !left, check_most_faces: checked && left }, left: { left_faces: left } };
}
