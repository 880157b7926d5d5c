// What a member of a scene checks beyond the log: its own decisions, and that each lock came in time.
//
// A seat may be on several devices, which share a key. A decision in the seat's name is genuine if this device sent it
// or if it bears the key's mark. Rolls always bear one, and so does everything in a scene with a title. Elsewhere, other
// decisions do on a later device, and on the first once it has seen such a mark. Until then, only the first device can
// tell those from forgeries. A witness that the first release began has no key, and may have unknown copies.

import { demand } from "../bytes.js";
import { canonicalJson } from "../dice.js";
import { digestOf } from "../log.js";
import { Refused } from "../refused.js";
import { LogChecker } from "../witnessing.js";
import { readSceneEvent } from "./events.js";
import { NO_KEY, asLogged, bearsMark, isRoll, isSameDecision, split } from "./marks.js";
import { parsedExactly } from "./rolls.js";
import { Scene } from "./state.js";

/** @typedef {import("../shapes.js").Message} Message */

/** @extends {LogChecker<Scene>} */
export class SceneChecker extends LogChecker {
  /** @type {Set<number>} The rounds whose lock this device saw while their beacon was yet to come. */
  timely = new Set();
  /** @type {Set<number>} Those whose lock came after that, though this device was connected. */
  late = new Set();
  /** @type {Map<string, Message>} What this device sent for each of its hidden rolls. */
  asked = new Map();
  /** @type {Message[]} A `held` for each device that has had this witness. The last is this one. */
  holders = [];
  /** @type {Set<number>} Events in the seat's name that another of its devices may have sent. */
  unvouched = new Set();
  /** @type {Map<number, Message>} What this device claimed for each round, veiled heroes included. */
  #claims = new Map();
  #hasSeenMark = false;
  /** @type {number | undefined} */
  #ownTime;

  /** @param {Message} intended */
  constructor(intended) {
    super(intended, Scene, readSceneEvent);
  }

  /** What this member's next command answers. */
  get step() {
    return this.table?.steps[this.seat ?? -1] ?? 0;
  }

  /** @override @returns {number} */
  get unwitnessed() {
    return this.holders[0]?.since || super.unwitnessed;
  }

  get marksEveryDecision() {
    return !this.#isKeyless && (this.#isLaterDevice || this.#expectsMarks);
  }

  /** A title has shut the first release's clients out already, so marks cost nothing there. */
  get #expectsMarks() {
    return this.#hasSeenMark || Boolean(this.table?.settings.title);
  }

  get #isKeyless() {
    return this.holders.at(-1)?.key === NO_KEY;
  }

  get #isLaterDevice() {
    return this.holders.length > 1 || Boolean(this.holders[0]?.since);
  }

  /** @override @param {Message} entry */
  async take(entry) {
    if (entry.type === "error") this.#refused(entry);
    if (entry.type === "held") this.#held(entry);
    const event = await super.take(entry);
    this.#ownTime = entry.type === "timed" ? entry.at : undefined;
    return event;
  }

  gap() {
    return this.table?.gap(this.late);
  }

  /** The opening of a hidden roll that the house showed in private, unless it is false. @param {Message} shown */
  async openingIn({ what, secret, opening: text }) {
    const opening = parsedExactly(text ?? "");
    await this.table?.rolls.checkOpening(what, secret, opening);
    this.#checkAsked(opening);
    return /** @type {import("../tabletop/entries.js").Fields} */ (opening);
  }

  /** @protected @override @param {Scene} scene @param {Message} event @param {string} line */
  async follow(scene, event, line) {
    const { type } = event;
    const answered = "step" in event && event.seat === this.seat ? await this.#checkGenuine(scene, event) : [];
    if (type === "entered") this.checkSeating(event);
    if (type === "unveiled") this.#checkVeiledClaims(scene, event);
    const [first] = this.holders;
    if (event.n + 1 === first?.since)
      demand((await digestOf([...scene.log, line], first.since)) === first.digest, "log_forked");
    await scene.apply(event, line);
    this.settle(answered, event, this.step);
    const entry = scene.journal.entries.at(-1);
    if (type === "hid" && answered.length) this.asked.set(entry?.get("roll"), answered[0].command);
    if (type === "landing" && answered.length) this.#claims.set(event.round, answered[0].command.claims);
    if (type === "revealed") this.#checkAsked(entry?.get("opening"));
    if (type === "locked" && event.beaconRound && this.#ownTime !== undefined) {
      if (this.#ownTime < Number(scene.roundInFlight?.due)) this.timely.add(event.round);
      else if (!this.#wasAwayFor(event)) this.late.add(event.round);
    }
  }

  /** Gives the commands of this device that the event answers. @param {Scene} scene @param {Message} event */
  async #checkGenuine(scene, event) {
    const matching = this.intents.filter(({ command }) =>
      isSameDecision(asLogged(command, event.seat, scene.sheets), event),
    );
    // A house must not refuse a roll, see the next one, and then log whichever it likes.
    const answered = matching.filter(({ refusal }) => !refusal);
    const key = this.holders.at(-1)?.key;
    const isMarked = Boolean(key) && !this.#isKeyless && (await bearsMark(event, key, scene.id));
    this.#hasSeenMark ||= isMarked && !isRoll(event);
    if (answered.length || (!matching.length && (isMarked || event.n < this.unwitnessed))) return answered;
    const isUnmarked = !isRoll(event) && !event.mark && !this.#expectsMarks;
    // Being connected proves nothing: the other device may have acted at the same moment, through another node.
    const mayBeAnothers = this.#isKeyless ? isUnmarked || !matching.length : isUnmarked && this.#isLaterDevice;
    demand(mayBeAnothers, "forged_decision");
    this.unvouched.add(event.n);
    return [];
  }

  /** @param {Message} event */
  #wasAwayFor({ n }) {
    return n < this.promisedLength;
  }

  /** @param {Message} held */
  #held(held) {
    // What the earlier device left unanswered is that device's to send again.
    if (this.holders.length) this.intents = this.intents.filter(({ refusal }) => refusal);
    this.holders.push(held);
    this.promisedLength = Math.max(this.promisedLength, held.since ?? 0);
  }

  /** @param {Scene} scene @param {Message} event */
  #checkVeiledClaims({ owed: [owed] }, { round, told }) {
    const claims = this.#claims.get(round);
    if (!claims || owed?.type !== "unveiled" || owed.round.number !== round) return;
    const { theirs } = split(claims, owed.round.sheets, owed.heroes);
    demand(canonicalJson(theirs) === canonicalJson(told), "forged_decision");
  }

  /** The opening has the expression in canonical form, which only the command can compare with what was typed.
   * @param {import("../tabletop/entries.js").Fields} opening */
  #checkAsked(opening) {
    const asked = this.asked.get(opening.get("roll"));
    const same = !asked || ["rounding", "context"].every((field) => opening.get(field) === asked[field]);
    demand(same, "commitment_mismatch", { cause: "opening_false" });
  }

  /** The house answers in order, so a refusal belongs to the oldest command that has no answer. @param {Message} error */
  #refused({ code, message, step }) {
    const oldest = this.intents.find((intent) => !intent.result && !intent.refusal);
    if (oldest && oldest.command.step === step) oldest.refusal = new Refused(code, message);
  }
}
