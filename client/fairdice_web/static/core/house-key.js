// Decides whether the house that answered may be told a seat's token.

import { sameHouse, succeeds } from "./record.js";
import { Refused } from "./refused.js";

/** Throws unless the key is the trusted one or its successor, and pins it.
 * @param {import("./shapes.js").Message | undefined} hello @param {import("./witnessing.js").LogChecker<any>} checker
 * @param {import("./follower.js").Options} options */
export async function checkHello(hello, { intended, hellos }, { houseKey, pins = globalThis.localStorage }) {
  if (hello?.type !== "hello" || hello.version !== 1) throw new Refused("unsupported_version");
  const pin = `fairdice key ${intended.address}`;
  const trusted = houseKey ?? pins?.getItem(pin) ?? hello.houseKey;
  const known = hellos.at(-1)?.houseKey ?? intended.tableKey ?? hello.houseKey;
  if (!(await sameHouse(known, hello.houseKey, hello.successions))) throw new Refused("other_house");
  if (!(await succeeds(hello.houseKey, trusted, hello.successions)))
    throw new Refused("untrusted_house", hello.houseKey);
  pins?.setItem(pin, hello.houseKey);
  return hello;
}
