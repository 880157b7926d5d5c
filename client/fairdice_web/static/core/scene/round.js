// One round of a scene, from its lock until its last veil has turned. Its lanes, its luck and the narrator's
// corrections follow from the sheets, and are not checked here.

import { Finding, demand, fromHex, sha256 } from "../bytes.js";
import { beaconDue, firstBeaconAfter } from "../tabletop/drand.js";
import { checkRound } from "../tabletop/round.js";

/** @typedef {import("../shapes.js").Message} Message */

const GRACE_MS = 1000; // A secret counts as committed this long after its lock, so that members see the lock first.
const BEST_EFFORT_MS = 30_000;

export class Round {
  /** @type {Message | null} */
  beacon = null;
  seal = "";
  story = "";
  manifest = "";
  openings = "";
  /** @type {string[]} */
  veiled = [];
  /** @type {Message[]} The landing's, and then each unveiling's. */
  turns = [];
  dropped = false;
  #party;
  #settings;

  /** @param {{id: string, settings: Message, sheets: {heroes: Message[], foes: Message[]}}} scene @param {Message} lock @param {Message[]} declarations */
  constructor({ id, settings, sheets }, lock, declarations) {
    const committedAt = lock.at + GRACE_MS;
    const first = settings.beacon === "none" ? null : firstBeaconAfter(settings.chain, committedAt);
    demand(lock.committedAt === committedAt && lock.beaconRound === first, "bad_beacon");
    this.#party = id;
    this.#settings = settings;
    /** @type {number} */
    this.number = lock.round;
    this.lock = lock;
    this.sheets = sheets;
    this.declarations = declarations;
    /** When its beacon is published, if it waits for one. */
    this.due = first === null ? undefined : beaconDue(settings.chain, first);
  }

  get inFlight() {
    return !this.manifest && !this.dropped;
  }

  /** When its beacon counts as overdue. */
  get overdue() {
    return (this.due ?? Infinity) + BEST_EFFORT_MS;
  }

  /** @returns {string[]} */
  get actors() {
    return this.declarations.map(({ hero }) => hero);
  }

  /** @param {Message} drawn */
  async draw({ beacon, seal, at }) {
    if (beacon) {
      const randomness = await randomnessOf(beacon);
      const fits = beacon.round === this.lock.beaconRound;
      demand(fits && (beacon.randomness || randomness).toLowerCase() === randomness, "bad_beacon");
    } else if (this.due !== undefined) {
      demand(this.#settings.beacon === "best-effort" && at >= this.overdue, "bad_beacon");
    }
    [this.beacon, this.seal] = [beacon, seal];
  }

  /** @param {Message} event a `landed` or an `unveiled` @param {string[]} veiled */
  async open({ manifest = this.manifest, openings, turn }, veiled) {
    await this.check({ manifest, openings, veiled });
    [this.manifest, this.openings, this.veiled] = [manifest, openings, veiled];
    this.turns.push(turn);
  }

  /** @param {Message} dropped */
  async drop({ secret }) {
    demand((await sha256(secret)) === this.lock.commit, "commitment_mismatch", { cause: "round_wrong_secret" });
    this.dropped = true;
  }

  /** Works the round's dice out again from its files. `passed` and `left` are the keys of sentences.
   * @param {{manifest: string, openings: string, veiled: string[]}} [files] */
  async check({ manifest: text, openings: opened, veiled } = this) {
    const { lock, beacon, seal, actors } = this;
    const checking = checkRound(text, opened, { seal, commitment: lock.commit });
    const { manifest, openings, passed, left } = await checking.catch((error) => {
      // The house gave both files and both anchors, so here a mix-up is no honest mistake.
      throw error instanceof Finding ? new Finding("dice_mismatch", { cause: error.code, ...error.facts }) : error;
    });
    const ids = (/** @type {Message[]} */ list) => list.map(({ id }) => id);
    const used = manifest.beacon ?? {};
    const pairs = [
      [await sha256(text), seal],
      [manifest.v, lock.version],
      [manifest.seed_id, lock.roundId],
      [manifest.party, this.#party],
      [manifest.round, lock.round],
      [Date.parse(manifest.veil.at), lock.committedAt],
      [used.chain, beacon && this.#settings.chain],
      [used.round, beacon?.round],
      [used.randomness, beacon && (await randomnessOf(beacon))],
      [`${ids(manifest.actions)}`, `${actors}`],
      [`${ids(openings.opened).sort()}`, `${actors.filter((hero) => !veiled.includes(hero)).sort()}`],
      [!openings.secret, veiled.length > 0],
    ];
    const asLocked = pairs.every(([given, locked]) => (given ?? null) === (locked ?? null));
    demand(asLocked, "dice_mismatch", { cause: "round_not_as_locked" });
    return { passed: [...passed, "check_round_terms"], left: [...left, "left_lanes", "left_corrections"] };
  }
}

/** @param {Message} beacon */
function randomnessOf({ signature }) {
  return sha256(fromHex(signature));
}
