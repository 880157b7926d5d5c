// The drand chains, with their pinned keys. A beacon's BLS signature is left to `fairdice verify`.

/** `genesis` and `period` are in seconds. @type {Record<string, {genesis: number, period: number, key: string}>} */
export const CHAINS = {
  "drand-default": {
    genesis: 1595431050,
    period: 30,
    key: "868f005eb8e6e4ca0a47c8a77ceaa5309a47978a7c71bc5cce96366b5d7a569937c529eeda66c7293784a9402801af31",
  },
  "drand-quicknet": {
    genesis: 1692803367,
    period: 3,
    key:
      "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451" +
      "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
  },
};

/** @param {string} chain @param {number} instant in milliseconds */
export function firstBeaconAfter(chain, instant) {
  const { genesis, period } = CHAINS[chain];
  return Math.floor((instant - 1000 * genesis) / (1000 * period)) + 2;
}

/** When that beacon is published, in milliseconds. @param {string} chain @param {number} number */
export function beaconDue(chain, number) {
  const { genesis, period } = CHAINS[chain];
  return 1000 * (genesis + (number - 1) * period);
}
