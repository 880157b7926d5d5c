// Turns events into scenes and shows them at a pace that the eye can follow. Checking never waits for it.

import { afterMoves, startingPosition } from "../core/backgammon/position.js";
import { sealCode } from "../core/dice.js";
import { linger } from "./dom.js";
import { nameOr, say } from "./language.js";
import { notation } from "./notation.js";

/** @typedef {import("../core/shapes.js").Message} Message */
/** @typedef {import("../core/table.js").Table} Table */
/**
 * @typedef {object} Scene
 * @property {import("../core/backgammon/position.js").Position} position
 * @property {number[]} dice
 * @property {number | null} roller
 * @property {number} rollKey Changes when the dice are thrown or cleared.
 * @property {number} cube 0 if there is none.
 * @property {number} [cubeOwner]
 * @property {string} [seal]
 * @property {number[]} score
 * @property {string} [banner] Said across the board.
 */

const LINES_KEPT = 400;

export class Story {
  /** @type {Scene} The scene on show. */
  scene = { position: startingPosition("backgammon"), dice: [], roller: null, rollKey: 0, cube: 0, score: [0, 0] };
  /** @type {{text: string, dice?: number[], seat?: number}[]} What has been told so far, newest last. */
  lines = [];
  told = 0;
  /** Until this is set, events are history and take no time. */
  live = false;
  /** @type {number | null} The seat whose own moves have been seen as they were made. */
  viewer = null;
  #latest = this.scene;
  /** @type {{scene: Scene, line?: Story["lines"][number], ms: number}[]} */
  #queue = [];
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isBehind() {
    return this.#queue.length > 0;
  }

  /** @param {Message} event @param {Table} table */
  tell(event, table) {
    const { type, seat, action, dice, n } = event;
    const { rules } = table.settings;
    const name = (/** @type {number} */ who) => playerName(table, who);
    const cube =
      "cube" in table.turns && rules.cube && rules.matchLength !== 1
        ? { cube: table.turns.cube, cubeOwner: table.turns.cubeOwner }
        : {};
    const cleared = { dice: [], rollKey: n };
    if (type === "opened" || type === "started") {
      this.#add({ position: startingPosition(rules.variant), ...cleared, ...cube }, 0);
    } else if (type === "sealed") {
      this.#add({ seal: event.seal }, 300, {
        text: say("game_sealed", { game: table.game.number, code: sealCode(event.seal) }),
      });
    } else if (type === "rolled") {
      const unasked = table.hosted ? "host_rolls" : "opening_roll";
      const text = seat === null ? say(unasked) : say("rolls", { name: name(seat) });
      this.#add({ dice, roller: seat, rollKey: n }, seat === this.viewer ? 250 : 800, { text, dice, seat: seat ?? 0 });
    } else if (action?.type === "play") {
      const own = seat === this.viewer;
      for (const moves of own ? [action.moves] : action.moves.map((/** @type {number[]} */ move) => [move])) {
        this.#add({ position: afterMoves(this.#latest.position, seat, moves) }, own ? 0 : 380);
      }
      const text = say(action.moves.length ? "plays" : "cannot_move", {
        name: name(seat),
        moves: notation(action.moves),
      });
      if (!action.moves.length) this.#add({ banner: text }, 900);
      this.#add(cleared, 0, { text });
    } else if (action) {
      const text = say(`did_${action.type}`, { name: name(seat), level: say(`level_${action.level ?? 1}`) });
      this.#add({ ...cube, banner: text }, seat === this.viewer ? 0 : 900, { text });
      this.#add({}, 0);
    } else if (type === "ended") {
      const count = table.game.rolls.length;
      const text = ending(table, event);
      this.#add({ score: event.score, banner: text }, 2200, {
        text: `${text} ${count ? say("game_checked", { count }) : ""}`,
      });
      this.#add({}, 0);
    }
  }

  /** @param {Partial<Scene>} change @param {number} ms @param {Story["lines"][number]} [line] */
  #add(change, ms, line) {
    this.#latest = { ...this.#latest, banner: undefined, ...change };
    if (!this.live) this.#show(this.#latest, line);
    else if (this.#queue.push({ scene: this.#latest, line, ms }) === 1) queueMicrotask(() => this.#play());
  }

  async #play() {
    while (this.#queue.length) {
      const { scene, line, ms } = this.#queue[0];
      this.#show(scene, line);
      if (ms) this.#onChange();
      if (ms && this.#queue.length < 25) await linger(ms); // Far behind, it hurries.
      this.#queue.shift();
    }
    this.#onChange();
  }

  /** @param {Scene} scene @param {Story["lines"][number]} [line] */
  #show(scene, line) {
    this.scene = scene;
    if (line && this.lines.push(line) > LINES_KEPT) this.lines.shift();
    if (line) this.told++;
  }
}

/** @param {Table} table @param {number | null} seat */
export function playerName(table, seat) {
  return nameOr(table.players[seat ?? -1]?.name, seat ?? 0);
}

/** @param {Table} table @param {Message} ended */
export function ending(table, { reason, seat, winner, points }) {
  if (reason === "stopped" && seat === null) return say("ended_by_host");
  return say(`ended_${reason}`, { seat: playerName(table, seat), winner: playerName(table, winner), points });
}

/** A closed table's headline, and what stands under it. A seat can lead on points and still forfeit.
 * @param {Table} table @param {Message} closed */
export function outcome(table, closed) {
  const { winner, reason } = closed;
  const { score, turns } = table;
  const name = playerName(table, winner);
  const cause = reason === "played" ? "" : ending(table, closed);
  if (table.charged === undefined) {
    if (winner === null) return [say("table_closed"), cause];
    return [say("wins_match", { name }) + (turns.refereed ? ` ${score[winner]}–${score[1 - winner]}` : ""), cause];
  }
  const scores = score.map((points, seat) => `${playerName(table, seat)} ${points}`).join(", ");
  return [say("wins_by_forfeit", { name }), turns.refereed ? `${cause} ${say("forfeit_score", { scores })}` : cause];
}

/** @param {Message} settings */
export function describe({ rules, scheme }) {
  const length = rules.matchLength
    ? say("to_points", { count: rules.matchLength })
    : say("for_money", { count: rules.games });
  return [say(`game_${rules.variant ?? "dice"}`), rules.variant && length, say(`scheme_${scheme}`)]
    .filter(Boolean)
    .join(" · ");
}

/** @param {number} ms */
export function clockFace(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours] : []), ...rest].map((part, at) => String(part).padStart(at ? 2 : 1, "0")).join(":");
}
