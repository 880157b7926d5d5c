// Checks a journal's chain, and each reveal against its commitment and its seed. Whether a total follows from its
// faces is not checked: that needs the dice notation.

import { Finding } from "../bytes.js";
import { pause } from "../dice.js";
import { commitmentTo, entryHash, isSceneName, misfitOf, rollId, whole } from "./entries.js";
import { hiddenFacesFollow } from "./faces.js";
import { readExactly, spelled } from "./php-json.js";

/** @typedef {import("./entries.js").Fields} Fields */
/** @typedef {{id: string, position: number, commitment: string, roller: string | null, opening?: Fields}} HiddenRoll */

const MAX_ENTRIES = 9999;

export class Journal {
  closed = false;
  /** @type {Fields[]} */
  entries = [];
  /** @type {Map<string, HiddenRoll>} */
  rolls = new Map();
  /** @type {WeakSet<Fields>} The openings whose faces were found to follow from their seeds. */
  #facesChecked = new WeakSet();

  /** @param {string} scene its name */
  constructor(scene) {
    this.scene = scene;
  }

  get withheld() {
    return [...this.rolls.values()].filter((roll) => !roll.opening).map((roll) => roll.id);
  }

  /** Each revealed roll, for `depthOfFaces`. */
  get revealed() {
    return [...this.rolls.values()].flatMap(({ opening }) =>
      opening ? [{ expression: opening.get("expression"), facesFollow: this.#facesChecked.has(opening) }] : [],
    );
  }

  /** The format's codes for all that is wrong with this as the next entry. @param {Fields} entry */
  async faultsOf(entry) {
    const { scene, position, kind, roll, commitment, opening, previous, hash } = Object.fromEntries(entry);
    const [number, known] = [this.entries.length + 1, this.rolls.get(roll)];
    const opened = kind === "revealed" && known;
    const facesFollow = opened ? await hiddenFacesFollow(opening) : undefined;
    if (facesFollow) this.#facesChecked.add(opening);
    const faults = {
      "wrong-scene": scene !== this.scene,
      "wrong-position": position !== number,
      "broken-chain": previous !== (this.entries.at(-1)?.get("hash") ?? "0".repeat(64)),
      "bad-hash": hash !== (await entryHash(entry)),
      "closed-twice": kind === "closed" && this.closed,
      "commit-after-close": kind === "committed" && this.closed,
      "bad-roll-id": kind === "committed" && (known || roll !== (await rollId(this.scene, number))),
      "unknown-roll": kind === "revealed" && !known,
      "revealed-twice": opened && opened.opening,
      "misplaced-opening":
        opened && (opening.get("scene") !== this.scene || opening.get("position") !== opened.position),
      "bad-opening":
        opened &&
        (facesFollow === false || commitment !== opened.commitment || commitment !== (await commitmentTo(opening))),
    };
    return Object.entries(faults).flatMap(([code, found]) => (found ? [code] : []));
  }

  /** @param {Fields} entry */
  append(entry) {
    const { kind, roll: id, commitment, roller, opening } = Object.fromEntries(entry);
    const [position, known] = [this.entries.push(entry), this.rolls.get(id)];
    if (kind === "committed") this.rolls.set(id, { id, position, commitment, roller });
    else if (kind === "closed") this.closed = true;
    else if (known) known.opening = opening;
  }

  export() {
    return `{"scene":"${this.scene}","entries":${spelled(this.entries)}}`;
  }
}

/** Throws a Finding at the first entry that is false.
 * @param {string} text @param {Record<string, any>} outline the text as JSON.parse reads it @param {import("../dice.js").Progress} [progress] */
export async function checkJournal(text, outline, progress) {
  const { scene, entries } = read(text, outline);
  const journal = new Journal(scene);
  for (const entry of entries) {
    const [fault] = await journal.faultsOf(entry);
    if (fault) throw new Finding(fault, { entry: journal.entries.length + 1 });
    journal.append(entry);
    if (journal.entries.length % 500 === 0) await pause(progress, journal.entries.length, entries.length);
  }
  return journal;
}

/** @param {string} text @param {Record<string, any>} outline */
function read(text, outline) {
  const unreadable = (/** @type {string} */ field) => new Finding("invalid_journal", { field }, "unreadable");
  // Reading exactly is slow, so what is plainly no journal is refused first.
  if (!isSceneName(outline.scene)) throw unreadable("scene");
  if (outline.entries?.length > MAX_ENTRIES) throw unreadable("entries");
  const kindless = Array.isArray(outline.entries) ? outline.entries.findIndex((entry) => !entry?.kind) : -1;
  if (kindless >= 0) throw unreadable(`entries[${kindless}].kind`);
  let document;
  try {
    document = Object.fromEntries(readExactly(text));
  } catch {
    throw new Finding("invalid_journal", { cause: "journal_beyond_php" }, "unreadable");
  }
  const { scene, entries } = document;
  if (!Array.isArray(entries) || entries.length > MAX_ENTRIES) throw unreadable("entries");
  const wrong = entries.findIndex(misfitOf);
  if (wrong >= 0) throw unreadable(`entries[${wrong}].${misfitOf(entries[wrong])}`);
  return { scene, entries: entries.map(whole) };
}
