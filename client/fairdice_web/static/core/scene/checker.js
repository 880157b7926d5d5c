// What a member of a scene checks beyond the log: its own commands, and that each lock came in time.

import { demand } from "../bytes.js";
import { canonicalJson } from "../dice.js";
import { Refused } from "../refused.js";
import { LogChecker } from "../witnessing.js";
import { readSceneEvent } from "./events.js";
import { parsedExactly } from "./rolls.js";
import { Scene } from "./state.js";

/** @typedef {import("../shapes.js").Message} Message */

/** @type {Record<string, string>} */
const LOGGED_AS = { throw: "thrown", hide: "hid", reveal: "revealing", declare: "declared" };

/** @extends {LogChecker<Scene>} */
export class SceneChecker extends LogChecker {
  /** @type {Set<number>} The rounds whose lock this device saw while their beacon was yet to come. */
  timely = new Set();
  /** @type {Map<string, Message>} What this device sent for each of its hidden rolls. */
  asked = new Map();
  #ownTime = Infinity;

  /** @param {Message} intended */
  constructor(intended) {
    super(intended, Scene, readSceneEvent);
  }

  /** What this member's next command answers. */
  get step() {
    return this.table?.steps[this.seat ?? -1] ?? 0;
  }

  /** @override @param {Message} entry */
  async take(entry) {
    if (entry.type === "error") this.#refused(entry);
    const event = await super.take(entry);
    this.#ownTime = entry.type === "timed" ? entry.at : Infinity;
    return event;
  }

  gap() {
    return this.table?.gap(this.timely);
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
    const inOurName = "step" in event && event.seat === this.seat;
    // A house must not refuse a roll, see the next one, and then log whichever it likes.
    if (inOurName) this.intents = this.intents.filter(({ refusal }) => !refusal);
    const answered = inOurName ? this.intents.filter(({ command }) => resultedIn(command, event)) : [];
    if (inOurName) this.checkWasSent(event, answered);
    if (type === "entered") this.checkSeating(event);
    await scene.apply(event, line);
    this.settle(answered, event, this.step);
    const entry = scene.journal.entries.at(-1);
    if (type === "hid" && answered.length) this.asked.set(entry?.get("roll"), answered[0].command);
    if (type === "revealed") this.#checkAsked(entry?.get("opening"));
    if (type === "locked" && this.#ownTime < Number(scene.roundInFlight?.due)) this.timely.add(event.round);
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

/** Every field that the event has in common with the command must be equal. @param {Message} command @param {Message} event */
function resultedIn({ type, ...fields }, event) {
  const spelling = (/** @type {Message} */ message, /** @type {string} */ name) =>
    canonicalJson(name === "declaration" ? { text: "", spell: null, ...message[name] } : message[name]);
  const same = (/** @type {string} */ name) => !(name in event) || spelling(event, name) === spelling(fields, name);
  return event.type === LOGGED_AS[type] && Object.keys(fields).every(same);
}
