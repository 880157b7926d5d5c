// Hex, text and WebCrypto. Bytes are passed around as lower-case hex, which compares with ===.

/** A check that failed. `verdict` is "invalid", "unreadable" or "incomplete"; `code` is stable. */
export class Finding extends Error {
  /** @param {string} code @param {Record<string, string | number>} [facts] */
  constructor(code, facts = {}, verdict = "invalid") {
    super(code);
    this.code = code;
    this.facts = facts;
    this.verdict = verdict;
  }
}

/** @param {unknown} condition @param {string} code @param {Record<string, string | number>} [facts] @returns {asserts condition} */
export function demand(condition, code, facts) {
  if (!condition) throw new Finding(code, facts);
}

const DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** @param {ArrayBuffer | Uint8Array} bytes */
export function toHex(bytes) {
  return new Uint8Array(bytes).reduce((hex, byte) => hex + DIGITS[byte], "");
}

/** Also takes UUIDs. @param {string} hex */
export function fromHex(hex) {
  const digits = hex.replaceAll("-", "");
  const bytes = new Uint8Array(digits.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = parseInt(digits.substring(2 * at, 2 * at + 2), 16);
  return bytes;
}

/** @param {number} number @param {number} size in bytes */
export function uint(number, size) {
  return number.toString(16).padStart(2 * size, "0");
}

/** An ASCII label, followed by the given hex. @param {string} label @param {string[]} parts */
export function labelled(label, ...parts) {
  const rest = fromHex(parts.join(""));
  const bytes = new Uint8Array(label.length + rest.length);
  for (let at = 0; at < label.length; at++) bytes[at] = label.charCodeAt(at);
  bytes.set(rest, label.length);
  return bytes;
}

/** @param {string | BufferSource} data */
export async function sha256(data) {
  return toHex(await crypto.subtle.digest("SHA-256", typeof data === "string" ? new TextEncoder().encode(data) : data));
}

/** @param {string} key @param {string} signature @param {BufferSource} message */
export async function signatureHolds(key, signature, message) {
  const imported = await crypto.subtle.importKey("raw", fromHex(key), "Ed25519", false, ["verify"]);
  return crypto.subtle.verify("Ed25519", imported, fromHex(signature), message);
}

export function randomHex(size = 32) {
  return toHex(crypto.getRandomValues(new Uint8Array(size)));
}

/** Throws unless this runtime can check all that it is asked to. Nothing may be called checked otherwise. */
export async function requireCrypto() {
  if (!globalThis.crypto?.subtle) throw new Finding("no_crypto", {}, "unreadable");
  await signatureHolds("58" + "66".repeat(31), "00".repeat(64), new Uint8Array()).catch(() => {
    throw new Finding("no_ed25519", {}, "unreadable");
  });
}
