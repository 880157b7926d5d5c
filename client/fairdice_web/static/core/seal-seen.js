// The seal that someone saw before a game, whole or as its short code, and its comparison with a file's.

import { demand } from "./bytes.js";
import { sealCode } from "./dice.js";
import { unreadable } from "./reading.js";

/** 64 hex digits, however they are spaced, or nothing. @param {string} [text] */
export function readHex(text = "") {
  const hex = text.replace(/\s/g, "").toLowerCase();
  if (/^([\da-f]{64})?$/.test(hex)) return hex;
  throw unreadable("invalid_arguments", readCode(text) ? "seal_code_given" : "bad_hex");
}

/** A whole seal or a seal code. @param {string} [text] */
export function readSeal(text = "") {
  return readCode(text) ?? readHex(text);
}

/** Codes have no O, I or L, so those are read as the digits that they resemble. @param {string} text */
function readCode(text) {
  const code = text
    .replace(/[\s\p{Pd}]/gu, "")
    .toUpperCase()
    .replaceAll("O", "0")
    .replace(/[IL]/g, "1");
  return /^[\dA-TV-Z]{8}$/.test(code) ? `${code.slice(0, 4)}-${code.slice(4)}` : undefined;
}

/** @param {string} seen as `readSeal` gives it */
export function isCode(seen) {
  return seen.includes("-");
}

/** The key of the check. @param {string} seen */
export function seenCheck(seen) {
  return isCode(seen) ? "check_seen_code" : "check_seen";
}

/** @param {string} seen @param {string[]} seals a file's @param {import("./checklist.js").Checklist} checks */
export async function checkSeen(seen, seals, checks) {
  if (!seen) return;
  const known = isCode(seen) ? seals.filter(Boolean).map(sealCode) : seals;
  const facts = isCode(seen) ? { cause: "seal_code_differs", code: seen } : undefined;
  await checks.run(seenCheck(seen), () => demand(known.includes(seen), "observed_commitment_mismatch", facts));
}
