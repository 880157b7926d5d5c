// A scene's hidden and open rolls: promises, seeds, faces and the journal. Totals need the notation, and are not checked.

import { demand, labelled, sha256, toHex } from "../bytes.js";
import { commitmentTo, isOpening, misfitOf, whole } from "../tabletop/entries.js";
import { canonicalIfPlain, depthOfFaces, hiddenFacesFollow, openFacesFollow } from "../tabletop/faces.js";
import { Journal } from "../tabletop/journal.js";
import { readExactly, spelled } from "../tabletop/php-json.js";

/** @typedef {import("../shapes.js").Message} Message */
/** @typedef {import("../tabletop/entries.js").Fields} Fields */

const FALSE_ENTRY = { cause: "entry_false" };
const FALSE_FACES = { cause: "faces_false" };

export class Rolls {
  /** @type {Message[]} Each `thrown`, with `facesFollow`, and with its totals as text, since one may need 64 bits. */
  thrown = [];
  /** @type {string[]} For each member's next roll. */
  promises = [];
  /** @type {Map<string, {nonce: string, promise: string}>} What fixed each hidden roll's seed. */
  #seeds = new Map();

  /** @param {string} name the scene's */
  constructor(name) {
    this.journal = new Journal(name);
  }

  get depthOfFaces() {
    const thrown = this.thrown.map(({ expression, facesFollow }) => ({ expression, facesFollow }));
    return depthOfFaces([...thrown, ...this.journal.revealed]);
  }

  /** @param {Message} event @param {string} line */
  async throw(event, line) {
    await checkPromise(event.share, this.promises[event.seat]);
    const totals = parsedExactly(line)?.get("totals");
    demand(totals, "malformed_event");
    const expression = canonicalIfPlain(event.expression);
    const seed = expression && (await seedOf(event.share, event.nonce, expression, event.rounding));
    const facesFollow = seed && expression ? await openFacesFollow(seed, expression, event.faces) : undefined;
    demand(facesFollow !== false, "dice_mismatch", FALSE_FACES);
    this.promises[event.seat] = event.promise;
    this.thrown.push({ ...event, facesFollow, totals: totals.map(spelled) });
  }

  /** @param {Message} event */
  async hide(event) {
    const entry = entryOf(event, "committed");
    demand(entry.get("roller") === event.roller, "dice_mismatch", FALSE_ENTRY);
    await this.#extend(entry);
    this.#seeds.set(entry.get("roll"), { nonce: event.nonce, promise: this.promises[event.seat] });
    this.promises[event.seat] = event.promise;
  }

  /** @param {Message} event @param {string} roll the one that is owed */
  async reveal(event, roll) {
    const entry = entryOf(event, "revealed");
    demand(entry.get("roll") === roll, "dice_mismatch", FALSE_ENTRY);
    await this.checkOpening(roll, event.share, entry.get("opening"));
    await this.#extend(entry);
  }

  /** @param {Message} event */
  adjourn(event) {
    return this.#extend(entryOf(event, "closed"));
  }

  /** Refuses unless the opening is the one committed, and its seed the one promised.
   * @param {string} id @param {string} share @param {Fields} opening */
  async checkOpening(id, share, opening) {
    const [hidden, seeded, facts] = [this.journal.rolls.get(id), this.#seeds.get(id), { cause: "opening_false" }];
    demand(hidden && seeded && isOpening(opening), "commitment_mismatch", facts);
    await checkPromise(share, seeded.promise);
    const { roll, scene, position, expression, rounding, seed } = Object.fromEntries(opening);
    const isSeeded = seed === (await seedOf(share, seeded.nonce, expression, rounding));
    const isPlaced = roll === id && scene === this.journal.scene && position === hidden.position;
    demand(isSeeded && isPlaced && (await commitmentTo(opening)) === hidden.commitment, "commitment_mismatch", facts);
    demand((await hiddenFacesFollow(opening)) !== false, "commitment_mismatch", FALSE_FACES);
  }

  /** @param {Fields} entry */
  async #extend(entry) {
    demand(!(await this.journal.faultsOf(entry)).length, "dice_mismatch", FALSE_ENTRY);
    this.journal.append(entry);
  }
}

/** Undefined if the text is not JSON that a journal could hold. @param {string} text */
export function parsedExactly(text) {
  try {
    return readExactly(text);
  } catch {
    return undefined;
  }
}

/** @param {string} share @param {string} nonce @param {string} expression in canonical form @param {string} rounding */
function seedOf(share, nonce, expression, rounding) {
  const asked = toHex(new TextEncoder().encode(`${expression}\n${rounding}`));
  return sha256(labelled("fairdice-scene-seed-v1", share, nonce, asked));
}

/** @param {string} share @param {string} promise */
async function checkPromise(share, promise) {
  const kept = (await sha256(labelled("fairdice-promise-v1", share))) === promise;
  demand(kept, "commitment_mismatch", { cause: "promise_broken" });
}

/** @param {Message} event @param {string} kind @returns {Fields} */
function entryOf({ entry: text, at }, kind) {
  const entry = parsedExactly(text);
  demand(!misfitOf(entry) && spelled(whole(entry)) === text, "dice_mismatch", FALSE_ENTRY);
  const time = new Date(at).toISOString().replace("Z", "000Z");
  demand(entry.get("kind") === kind && entry.get("at") === time, "dice_mismatch", FALSE_ENTRY);
  return entry;
}
