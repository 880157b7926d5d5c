// What a seat at a table checks beyond the log: its decisions, its secrets, its links and its private dice.

import { demand } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { readEvent } from "./shapes.js";
import { areFacesOf, sidesIn } from "./sides.js";
import { DECISIONS, Table, isAsAsked } from "./table.js";
import { LogChecker } from "./witnessing.js";

/** @typedef {import("./shapes.js").Message} Message */

/** @type {Record<string, string>} */
const LOGGED_AS = {
  tip: "tipped",
  pledge: "pledged",
  contribute: "contributed",
  roll: "asked",
  link: "linked",
  act: "acted",
  pass: "passed",
  move: "moved",
  show: "showed",
  state: "stated",
  stop: "stopped",
  leave: "left",
};

/** @extends {LogChecker<Table>} */
export class Checker extends LogChecker {
  /** @type {Map<number, string>} */
  secrets = new Map();
  /** @type {Table["ask"]} The roll for which this seat's link has left the device. */
  linkOut;
  /** @type {Map<number, number[]>} The faces of this seat's private rolls in the latest game, by number. */
  told = new Map();
  /** @type {Set<number>} The numbers of those for which the house still owes them. */
  untold = new Set();
  #contributionOut = false;

  /** @param {Message} intended */
  constructor(intended) {
    super(intended, Table, readEvent);
  }

  /** @override @param {Message} entry */
  async take(entry) {
    if (entry.type === "sent") this.#sent(entry.command);
    else if (entry.type === "drew") this.secrets.set(entry.game, entry.secret);
    else if (entry.type === "welcome") demand(entry.seat < 2, "seats_swapped");
    else if (entry.type === "guidance") this.#checkGuidance(entry);
    else if (entry.type === "told") this.#wasTold(entry);
    return super.take(entry);
  }

  /** @override */
  get isOwedDice() {
    return Boolean(this.linkOut || this.#contributionOut || this.table?.owesDice);
  }

  /** The log may not show a secret that the house dropped. */
  gap() {
    const { table, seat } = this;
    if (!table?.closed || seat === null) return table?.gap();
    // No roll could have given a seat more than the other's forfeit does.
    if (table.finished && table.charged === 1 - seat) return table.rulesGap();
    return this.linkOut || this.#contributionOut ? table.unanswered(seat) : table.gap();
  }

  /** A witness of an earlier release holds what the house said was legal. @param {Message} guidance */
  #checkGuidance({ moves, runs }) {
    const spelled = (/** @type {number[][][]} */ all) => [...new Set(all.map(String))].sort().join(" ");
    const legal = this.table?.turns.toPlay?.waysOn(moves);
    demand(legal && spelled(legal) === spelled(runs), "false_guidance");
  }

  /** @param {Message} told */
  #wasTold({ game, index, dice }) {
    const roll = this.table?.games[game - 1]?.rolls[index];
    demand(roll && this.seat !== null && roll.seat === this.seat, "out_of_order");
    const known = roll.dice ?? this.told.get(index) ?? dice;
    demand(`${known}` === `${dice}` && areFacesOf(dice, sidesIn(roll)), "false_faces", { roll: index });
    if (!roll.dice) this.told.set(index, dice);
    if (!roll.dice) this.untold.delete(index);
  }

  /** The faces that the log is about to give a private roll must be those that this seat was told.
   * @param {import("./table.js").Game} game @param {Message} event */
  async #checkTold({ scheme, rolls }, event) {
    if (event.type === "showed") {
      demand(`${this.told.get(event.index) ?? event.dice}` === `${event.dice}`, "false_faces", { roll: event.index });
    } else if (event.type === "ended" && "facesFrom" in scheme) {
      for (const [roll, told] of this.told)
        demand(`${(await scheme.facesFrom(event.seed, rolls[roll])) ?? told}` === `${told}`, "false_faces", { roll });
    }
  }

  /** @param {Message} command */
  #sent(command) {
    if (command.type === "contribute") this.#contributionOut = true;
    if (!command.link || !this.table) return;
    const { kind = "turn", sides = this.table.turns.sides } = command;
    this.linkOut = this.table.ask ?? { seat: this.seat, kind, sides };
  }

  /** @protected @override @param {Table} table @param {Message} event @param {string} line */
  async follow(table, event, line) {
    const answered = this.intents.filter(({ command }) => resultedIn(Number(this.seat), command, event));
    try {
      this.#checkAgainstWitness(table, event, answered);
      if (this.told.size) await this.#checkTold(table.game, event);
    } catch (error) {
      throw table.locate(error, event);
    }
    await table.apply(event, line);
    if (event.type === "showed") for (const some of [this.told, this.untold]) some.delete(event.index);
    else if (event.type === "ended") for (const some of [this.told, this.untold]) some.clear();
    else if (event.type === "rolled" && !event.dice && event.seat === this.seat) this.untold.add(event.index);
    this.settle(answered, event, table.step);
    if (event.type === "rolled" || event.type === "mixed") [this.linkOut, this.#contributionOut] = [undefined, false];
  }

  /** @param {Table} table @param {Message} event @param {import("./witnessing.js").Intent[]} answered */
  #checkAgainstWitness(table, event, answered) {
    const { seat, linkOut } = this;
    const { type } = event;
    if (type === "seated") this.checkSeating(event);
    if (seat !== null && event.seat === seat && "step" in event && !event.links) this.checkWasSent(event, answered);
    if (linkOut) {
      // With this link the house can know the dice. So only that roll may follow, or the end of the whole table.
      const otherRoll = ["asked", "rolled"].includes(type) && !isAsAsked(event, linkOut);
      demand(
        !otherRoll && !DECISIONS.includes(type) && type !== "started" && (type !== "stopped" || table.isOver),
        "link_misused",
      );
    }
    demand(type !== "closed" || event.n + 2 >= this.promisedLength, "log_rewound"); // Only its signature follows.
  }
}

/** Whether the event is the log's account of the seat's command. @param {number} seat @param {Message} command @param {Message} event */
function resultedIn(seat, command, event) {
  if (event.step !== command.step) return false;
  const kind = command.type === "roll" ? (command.kind ?? "turn") : undefined;
  if (event.links) return command.type === "link" && event.links[seat] === command.link;
  if (command.sides && `${command.sides}` !== `${sidesIn(event)}`) return false;
  if (event.type === "rolled")
    return event.seat === seat && event.kind === kind && !event.dice === Boolean(command.private);
  const same = (/** @type {string} */ field) =>
    canonicalJson(event[field] ?? null) === canonicalJson(command[field] ?? null);
  return (
    event.type === LOGGED_AS[command.type] &&
    event.seat === seat &&
    event.kind === kind &&
    ["tip", "pledge", "link", "action", "move", "index", "result"].every(same)
  );
}
