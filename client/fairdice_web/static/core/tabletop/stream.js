// The random stream that the format of hidden rolls prescribes: PHP's Xoshiro256StarStar and Randomizer::getInt.

import { fromHex } from "../bytes.js";

const wrapped = (/** @type {bigint} */ word) => BigInt.asUintN(64, word);
const rotated = (/** @type {bigint} */ word, /** @type {bigint} */ bits) =>
  wrapped((word << bits) | (word >> (64n - bits)));

/** A function that draws the next number from `low` to `high`. @param {string} seed @param {string} clientSeed */
export async function streamOf(seed, clientSeed) {
  const key = await crypto.subtle.importKey("raw", fromHex(seed), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const state = new DataView(await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(`${clientSeed}\n0`)));
  let [s0, s1, s2, s3] = [0, 8, 16, 24].map((at) => state.getBigUint64(at, true));
  const low32Bits = () => {
    const output = rotated(wrapped(s1 * 5n), 7n) * 9n;
    s2 ^= s0;
    s3 ^= s1;
    [s0, s1, s2, s3] = [s0 ^ s3, s1 ^ s2, s2 ^ wrapped(s1 << 17n), rotated(s3, 45n)];
    return Number(BigInt.asUintN(32, output));
  };
  return (/** @type {number} */ low, /** @type {number} */ high) => {
    const count = high - low + 1;
    let candidate;
    do candidate = low32Bits();
    while (candidate >= 2 ** 32 - (2 ** 32 % count));
    return low + (candidate % count);
  };
}
