// Turns events into scenes and shows them at a pace that the eye can follow. Checking never waits for it.

import { Match } from "../core/backgammon/match.js";
import { BAR, afterMoves, startingPosition } from "../core/backgammon/position.js";
import { sealCode } from "../core/dice.js";
import { linger } from "./dom.js";
import { nameOr, say } from "./language.js";
import { notation } from "./notation.js";

/** @typedef {import("../core/shapes.js").Message} Message */
/** @typedef {import("../core/table.js").Table} Table */
/** @typedef {import("./board.js").Picture & {dice: number[], score: number[], seal?: string, crawford?: boolean}} Scene */
/** @typedef {() => string} Words They are put into the language of the moment at which they are shown. */
/** @typedef {{text: Words, dice?: number[], seat?: number | null, completes?: boolean}} Line A play completes its roll's line. */
/**
 * @typedef {object} Beat What goes with a scene.
 * @property {number} ms For how long it is shown before the next.
 * @property {Line} [line]
 * @property {Words} [banner] Said across the board.
 * @property {import("./match/sounds.js").Sound} [sound]
 */

const LINES_KEPT = 400;
const PACE = { seal: 300, roll: 650, move: 300, remark: 1000, ending: 2400 };

export class Story {
  /** @type {Scene} The scene on show. */
  scene = { position: startingPosition(), dice: [], score: [0, 0] };
  /** @type {Line[]} What has been told so far, newest last. */
  lines = [];
  told = 0;
  /** Until this is set, events are history and take no time. */
  live = false;
  /** @type {number | null} The seat that is looking. */
  viewer = null;
  /** The step whose play the viewer made by hand, and so need not be shown again. */
  seenStep = -1;
  /** @type {(beat: Beat) => void} Told of each beat as it is shown live. */
  onBeat = () => {};
  #latest = this.scene;
  /** @type {{scene: Scene, beat: Beat}[]} */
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
    const { game } = table;
    const isOwn = seat !== null && seat === this.viewer;
    if (type === "opened" || type === "started") {
      const position = startingPosition(table.settings.rules.variant);
      this.#add({ position, dice: [], rollKey: n, play: undefined, ...cubeOf(table) }, { ms: 0 });
    } else if (type === "sealed") {
      const text = () => say("game_sealed", { game: game.number, code: sealCode(event.seal) });
      const banner = this.#latest.crawford ? () => say("crawford_explained") : undefined;
      this.#add({ seal: event.seal }, { ms: banner ? PACE.remark : PACE.seal, line: { text }, banner });
    } else if (type === "rolled") {
      const unasked = table.hosted ? "host_rolls" : "opening_roll";
      const text = () => (seat === null ? say(unasked) : say("rolls", { name: playerName(table, seat) }));
      const line = { text, dice, seat: table.hosted ? 0 : seat };
      this.#add({ dice, roller: seat, rollKey: n }, { ms: isOwn ? 0 : PACE.roll, line, sound: "roll" });
    } else if (action?.type === "play") {
      this.#tellPlay(event, table);
    } else if (action) {
      const facts = () => ({ name: playerName(table, seat), level: say(`level_${action.level ?? 1}`) });
      const text = () => say(`did_${action.type}`, facts());
      const beat = isOwn ? { ms: 0 } : { ms: PACE.remark, banner: text, sound: /** @type {const} */ ("offer") };
      this.#add(cubeOf(table), { ...beat, line: { text } });
    } else if (type === "ended") {
      const count = game.rolls.length;
      const banner = () => ending(table, event, game.how);
      const text = () => `${banner()} ${count ? say("game_checked", { count }) : ""}`;
      this.#add({ score: event.score }, { ms: PACE.ending, line: { text }, banner, sound: "ending" });
    }
  }

  /** @param {Message} event @param {Table} table */
  #tellPlay({ seat, step, n, action }, table) {
    /** @type {number[][]} */
    const moves = action.moves;
    const { position: start, dice } = this.#latest;
    const facts = () => ({ name: playerName(table, seat), moves: notation(moves) });
    const text = () => say(moves.length ? "plays" : "cannot_move", facts());
    if (!moves.length) this.#add({}, { ms: PACE.remark, banner: text });
    else if (step !== this.seenStep) {
      if (seat === this.viewer) this.#add({}, { ms: PACE.roll }); // The page played it, so the dice have not been seen yet.
      moves.forEach((_, index) => {
        const play = { seat, moves: moves.slice(0, index + 1) };
        const position = afterMoves(start, seat, play.moves);
        const hits = position[1 - seat][BAR] > this.#latest.position[1 - seat][BAR];
        this.#add({ position, play }, { ms: PACE.move, sound: hits ? "hit" : "move" });
      });
    }
    const after = { position: afterMoves(start, seat, moves), play: { seat, moves, dice }, dice: [], rollKey: n };
    this.#add(after, { ms: 0, line: { text, dice, seat, completes: true } });
  }

  /** @param {Partial<Scene>} change @param {Beat} beat */
  #add(change, beat) {
    this.#latest = { ...this.#latest, ...change };
    if (!this.live) this.#show(this.#latest, beat);
    else if (this.#queue.push({ scene: this.#latest, beat }) === 1) queueMicrotask(() => this.#play());
  }

  async #play() {
    while (this.#queue.length) {
      const { scene, beat } = this.#queue[0];
      this.#show(scene, beat);
      if (this.#queue.length < 25) {
        // Further behind than that, it hurries in silence.
        this.onBeat(beat);
        if (beat.ms) this.#onChange();
        if (beat.ms) await linger(beat.ms);
      }
      this.#queue.shift();
    }
    this.#onChange();
  }

  /** @param {Scene} scene @param {Beat} beat */
  #show(scene, { line }) {
    this.scene = scene;
    if (!line) return;
    if (line.completes && this.lines.at(-1)?.dice === line.dice) this.lines.pop();
    if (this.lines.push(line) > LINES_KEPT) this.lines.shift();
    this.told++;
  }
}

/** The cube is shown only in a game in which it can be turned. @param {Table} table */
function cubeOf({ turns, settings: { rules } }) {
  if (!(turns instanceof Match)) return {};
  const isInPlay = rules.cube && rules.matchLength !== 1 && !turns.crawfordGame;
  return { cube: isInPlay ? turns.cube : 0, cubeOwner: turns.cubeOwner, crawford: turns.crawfordGame };
}

/** @param {Table} table @param {number | null} seat */
export function playerName(table, seat) {
  return nameOr(table.players[seat ?? -1]?.name, seat ?? 0);
}

/** @param {Table} table @param {Message} ended @param {string} [how] the way in which a game was won by play */
export function ending(table, { reason, seat, winner, points }, how) {
  if (how) {
    const names = { winner: playerName(table, winner), loser: playerName(table, 1 - winner) };
    return say(`won_by_${how}`, { ...names, points: say("points_won", { count: points }) });
  }
  if (reason === "stopped" && seat === null) return say("ended_by_host");
  return say(`ended_${reason}`, { seat: playerName(table, seat), winner: playerName(table, winner), points });
}

/** A closed table's headline, and what stands under it. A seat can lead on points and still forfeit.
 * @param {Table} table @param {Message} closed */
export function outcome(table, closed) {
  const { winner, reason } = closed;
  const { score, turns } = table;
  const name = playerName(table, winner);
  const { ended, how } = table.game ?? {};
  const last = ending(table, ended ?? closed, how);
  const cause = reason === "played" && table.games.length > 1 ? say("last_game", { last }) : last;
  if (table.charged === undefined) {
    const isDrawn = reason === "played" && turns.refereed;
    if (winner === null) return [isDrawn ? `${say("drawn")} ${score.join("–")}` : say("closed_with_no_winner"), cause];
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
  return [rules.name ?? say(`game_${rules.variant ?? "dice"}`), rules.variant && length, say(`scheme_${scheme}`)]
    .filter(Boolean)
    .join(" · ");
}

/** @param {number} ms */
export function clockFace(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours] : []), ...rest].map((part, at) => String(part).padStart(at ? 2 : 1, "0")).join(":");
}
