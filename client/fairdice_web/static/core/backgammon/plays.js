// Which plays a roll allows. A play is judged by the position that it reaches, so bearing off the last checker with one
// die is as good as spending both on it.

import { BAR, HOME, OFF, afterMoves, rearmost } from "./position.js";

/** @typedef {import("./position.js").Position} Position */
/** @typedef {import("./position.js").Moves} Moves */
/** @typedef {{forcedBearoff?: boolean, homeHitAndRun?: boolean}} Restrictions */
/** @typedef {{position: Position, moves: Moves, unused: number[]}} Partway Some moves of a play, and the dice that they leave. */

const POINTS = Array.from({ length: BAR }, (_, fromRear) => BAR - fromRear);

/** One seat's roll in one position. */
export class Turn {
  #seat;
  #rules;
  /** @type {Partway} */
  #start;
  /** @type {Map<string, Partway> | undefined} */
  #legal;
  /** @type {Map<string, boolean>} */
  #finishable = new Map();

  /** @param {Position} position @param {number} seat @param {number[]} dice @param {Restrictions} rules */
  constructor(position, seat, dice, rules) {
    this.#seat = seat;
    this.#rules = rules;
    const unused = dice[0] === dice[1] ? [...dice, ...dice] : [Math.max(...dice), Math.min(...dice)];
    this.#start = { position, moves: [], unused };
  }

  /** One play for each position that the roll can reach. If nothing can move, that is the empty play. */
  get plays() {
    return [...this.#legalPlays().values()];
  }

  /** The only play, if there is no choice. It is empty if nothing can move. */
  get forced() {
    const plays = this.#legalPlays();
    return plays.size === 1 ? this.plays[0].moves : undefined;
  }

  /** The position after a whole play, or undefined if the play is illegal. Its moves are made in the order given.
   * @param {Moves} moves */
  after(moves) {
    const made = this.#make(moves);
    if (!made) return undefined;
    const isPlain = !made.unused.length && !this.#merits().length; // No other play could be required instead.
    return isPlain || this.#legalPlays().has(keyOf(made.position)) ? made.position : undefined;
  }

  /** The dice that these moves leave. @param {Moves} moves */
  unused(moves) {
    return this.#make(moves)?.unused ?? [];
  }

  /** Each run of moves by one checker that can follow these moves, the higher die first. Empty once the play is whole, and
   * undefined if no legal play begins so. @param {Moves} moves */
  waysOn(moves) {
    const made = this.#make(moves);
    if (!made || !this.#canFinish(made)) return undefined;
    const runs = this.#runs(made, POINTS).map((run) => run.moves.slice(moves.length));
    return [...new Map(runs.map((run) => [`${run}`, run])).values()];
  }

  /** @param {Partway} from @param {number[]} points @returns {Partway[]} */
  #runs(from, points) {
    return this.#steps(from, points)
      .filter((next) => this.#canFinish(next))
      .flatMap((next) => {
        const [, landed] = next.moves[next.moves.length - 1];
        return [next, ...(landed === OFF ? [] : this.#runs(next, [landed]))];
      });
  }

  /** @param {Partway} partway @returns {boolean} */
  #canFinish(partway) {
    const place = keyOf(partway.position);
    const key = place + partway.unused;
    const can =
      this.#finishable.get(key) ??
      (this.#legalPlays().has(place) || this.#steps(partway, POINTS).some((next) => this.#canFinish(next)));
    this.#finishable.set(key, can);
    return can;
  }

  /** Each single move from one of these points. @param {Partway} from @param {number[]} points */
  #steps(from, points) {
    return [...new Set(from.unused)].flatMap((die) =>
      points
        .filter((point) => this.#canMove(from.position, point, die))
        .flatMap((point) => this.#move(from, [point, Math.max(point - die, OFF)]) ?? []),
    );
  }

  /** @param {Moves} moves */
  #make(moves) {
    /** @type {Partway | undefined} */
    let made = this.#start;
    for (const move of moves) made &&= this.#move(made, move);
    return made;
  }

  /** Undefined if no unused die makes that move. @param {Partway} partway @param {number[]} move */
  #move(partway, [from, to]) {
    // Of two dice that bear this checker off, the lower is spent: the higher can then do all that the lower could.
    const die = partway.unused.findLast((one) => Math.max(from - one, OFF) === to);
    return die && from > to && this.#canMove(partway.position, from, die) ? this.#spend(partway, from, die) : undefined;
  }

  /** @param {Partway} partway @param {number} from @param {number} die @returns {Partway} */
  #spend({ position, moves, unused }, from, die) {
    const move = [from, Math.max(from - die, OFF)];
    return {
      position: afterMoves(position, this.#seat, [move]),
      moves: [...moves, move],
      unused: unused.toSpliced(unused.indexOf(die), 1),
    };
  }

  /** The rules for one die. @param {Position} position @param {number} point @param {number} die */
  #canMove(position, point, die) {
    const own = position[this.#seat];
    if (!own[point] || (own[BAR] && point !== BAR)) return false;
    if (point > die) return position[1 - this.#seat][BAR - point + die] < 2;
    return rearmost(own) <= (point === die ? HOME : point);
  }

  #legalPlays() {
    if (!this.#legal) {
      const { unused } = this.#start;
      const orders = unused.length === 2 ? [unused, unused.toReversed()] : [unused];
      let plays = orders.flatMap((order) => this.#longest(order));
      plays = best(plays, ({ moves }) => moves.length);
      plays = best(plays, (play) => -Math.max(0, ...play.unused)); // Where only one die can be played, it is the higher.
      for (const merit of this.#merits()) plays = best(plays, merit);
      this.#legal = new Map(plays.map((play) => [keyOf(play.position), play]));
    }
    return this.#legal;
  }

  /** Plays the dice in this order for as long as any can be played. A move never makes one from a higher point legal, so
   * it is enough to try the moves from the rear forwards. @param {number[]} order */
  #longest(order) {
    let plays = [this.#start];
    for (const die of order) {
      const longer = plays.flatMap((play) =>
        POINTS.filter((point) => point <= (play.moves.at(-1)?.[0] ?? BAR))
          .filter((point) => this.#canMove(play.position, point, die))
          .map((point) => this.#spend(play, point, die)),
      );
      if (!longer.length) break;
      plays = longer;
    }
    return plays;
  }

  /** The optional rules. Each keeps the plays of the highest merit, so it gives way where no play can satisfy it.
   * @returns {((play: Partway) => number)[]} */
  #merits() {
    const seat = this.#seat;
    const before = this.#start.position[1 - seat];
    const borneOff = (/** @type {Partway} */ { position }) => position[seat][OFF];
    const stays = (/** @type {Partway} */ { position }) =>
      Number(
        POINTS.slice(-HOME).every(
          (point) => position[seat][point] || position[1 - seat][BAR - point] === before[BAR - point],
        ),
      );
    return [...(this.#rules.forcedBearoff ? [borneOff] : []), ...(this.#rules.homeHitAndRun === false ? [stays] : [])];
  }
}

/** @param {Position} position */
function keyOf([one, other]) {
  return String.fromCharCode(...one, ...other);
}

/** @param {Partway[]} plays @param {(play: Partway) => number} merit */
function best(plays, merit) {
  const highest = Math.max(...plays.map(merit));
  return plays.filter((play) => merit(play) === highest);
}
