// JSON as PHP reads and writes it, since a journal's hashes are of PHP's spelling.
// JSON.parse alone would reorder numeric keys, round 64-bit integers and read 7.0 as 7.

import { sha256 } from "../bytes.js";

/** Every token but the commas and colons. */
export const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;

/** A float, or an integer that a double cannot hold. */
class Numeral {
  /** @param {string} text as PHP would write it */
  constructor(text) {
    this.text = text;
  }
}

/** Objects become Maps. Throws if PHP could not read the text. @param {string} text @returns {any} */
export function readExactly(text, maxDepth = 63) {
  JSON.parse(text); // From here on, the grammar can be taken for granted.
  const tokens = text.matchAll(TOKENS);
  const next = () => String(tokens.next().value);
  /** @param {string} token @param {number} depth @returns {any} */
  const read = (token, depth) => {
    if (token !== "[" && token !== "{") return scalar(token);
    if (depth > maxDepth) throw new RangeError(`it is nested more than ${maxDepth} deep`);
    const members = new Map();
    for (let first = next(); first !== "]" && first !== "}"; first = next()) {
      if (token === "[") members.set(String(members.size), read(first, depth + 1));
      else members.set(scalar(first), read(next(), depth + 1));
    }
    // PHP has one array type, and writes it as a list if its keys count up from 0.
    return [...members.keys()].every((key, at) => key === String(at)) ? [...members.values()] : members;
  };
  return read(next(), 1);
}

/** @param {any} value @returns {string} */
export function spelled(value) {
  if (value instanceof Numeral) return value.text;
  if (Array.isArray(value)) return `[${value.map(spelled)}]`;
  if (value instanceof Map) return `{${[...value].map(([key, member]) => `${spelled(key)}:${spelled(member)}`)}}`;
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

/** @param {unknown} value */
export function digest(value) {
  return sha256(spelled(value));
}

/** @param {string} token */
function scalar(token) {
  const value = JSON.parse(token);
  if (typeof value === "string" && !value.isWellFormed()) throw new RangeError("it holds a lone surrogate");
  if (typeof value !== "number") return value;
  if (/^(0|-?[1-9]\d{0,18})$/.test(token) && BigInt.asIntN(64, BigInt(token)) === BigInt(token))
    return Number.isSafeInteger(value) ? value : new Numeral(token);
  const size = Math.abs(value);
  if (size === Infinity) throw new RangeError("a number is too large to hash");
  const plain = size === 0 || (size >= 1e-4 && size < 1e17);
  const digits = Object.is(value, -0) ? "-0" : plain ? String(value) : value.toExponential();
  return new Numeral(digits.replace(/^(-?\d+)(e|$)/, "$1.0$2"));
}
