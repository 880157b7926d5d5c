// Pools checked games by player, and says whether any dice are unusual. It counts and judges as `fairdice audit` does,
// but only six-sided dice.

import { isTwoD6 } from "./sides.js";
import { FALSE_ALARM_RATE, expectedStreak, longestOrdinaryStreak, ordinaryRange } from "./statistics.js";
import { pValue, streakChance } from "./statistics.js";

/**
 * @typedef {object} GameDice One game's checked rolls.
 * @property {string} seal
 * @property {{index: number, dice: number[], sides?: number[], kind: string, seat?: number | null}[]} rolls With no seat if nobody knows it.
 * @property {string[]} playerIds
 * @property {string[]} [names] A proof has none.
 * @property {number} [number] Its place in the match, if that is known.
 * @property {boolean} [hasFreeSides] Of a proof whose dice are not counted, since its settings do not fix them.
 */
/** @typedef {{faces: number[], rolls: number, doubles: number, streak: number, run: number, pips: number}} Counts */
/** @typedef {{what: string, seen: number, expected: number, p: number, range: number[]}} Measure `p` allows for all the tests made. */
/** @typedef {ReturnType<typeof judge>} Side */

const TESTS_PER_SIDE = 8; // Six faces, the doubles and their longest streak.
const NO_OPENING = ["dice", "plugin"];
const PIPS_A_ROLL = 49 / 6; // A double counts twice.

/** The total first, then the players who are flagged, then the others by how much they rolled.
 * @param {GameDice[]} games of which each counts once, however often it is given */
export function audit(games) {
  const kept = withoutCopies(games);
  const names = new Map(
    games.flatMap((game) => (game.names ? game.playerIds.map((id, seat) => [id, playersOf(game)[seat]]) : [])),
  );
  /** @type {Map<string | null, Counts>} */
  const pools = new Map();
  for (const game of kept.filter(({ hasFreeSides }) => !hasFreeSides)) {
    const players = playersOf(game).map((player) => names.get(player) ?? player);
    for (const seat of [0, 1, undefined]) {
      for (const { dice, sides, kind, seat: roller } of game.rolls) {
        if (sides && !sides.includes(6)) continue;
        const isPair = isTwoD6({ sides });
        const isOpening = isPair && kind === "opening"; // Each seat throws one die of it.
        if (isOpening ? seat === undefined : roller !== seat) continue;
        for (const pool of seat === undefined ? [null] : [null, players[seat]]) {
          const counts = pools.get(pool) ?? {
            faces: Array(6).fill(0),
            rolls: 0,
            doubles: 0,
            streak: 0,
            run: 0,
            pips: 0,
          };
          pools.set(pool, counts);
          if (isPair) count(counts, isOpening ? [dice[Number(seat)]] : dice);
          else for (const [at, face] of dice.entries()) if (sides?.[at] === 6) count(counts, [face]);
        }
      }
    }
  }
  const tests = TESTS_PER_SIDE * pools.size;
  const sides = [...pools].map(([player, counts]) => judge(player, counts, tests));
  const rank = (/** @type {Side} */ side) => (side.player === null ? 0 : side.unusual ? 1 : 2);
  sides.sort((one, other) => rank(one) - rank(other) || other.rolls - one.rolls);
  return { sides, tests, games: kept.filter(({ rolls }) => rolls.length).length };
}

/** A table's finished games. The dice of an unfinished one may not have been checked.
 * @param {import("./table.js").Table} table @returns {GameDice[]} */
export function gamesOf({ games, players }) {
  const [playerIds, names] = [players.map(({ playerId }) => playerId), players.map(({ name }) => name)];
  return games
    .filter(({ ended, scheme }) => ended && scheme.seal)
    .map(({ scheme, rolls, number }) => ({
      ...{ seal: scheme.seal, playerIds, names, number },
      rolls: rolls.map(({ index, dice, sides, kind, seat }) => ({
        index,
        dice,
        ...(sides && { sides }),
        kind,
        seat: seat ?? (isTwoD6({ sides }) ? 0 : undefined),
      })),
    }));
}

/** A proof does not say who rolled. Turns alternate from the opening roll's winner, or by the table's settings.
 * @param {import("./shapes.js").Message} proof whose shape has been checked @returns {GameDice} */
export function gameOfProof({ commitment, playerIds, settings, rolls }) {
  const { referee, turns, dice: sealedSides } = settings?.rules ?? {};
  const kinds = kindsOf(settings, rolls);
  /** @type {number | undefined} */
  let last;
  const rollerOf = (/** @type {GameDice["rolls"][number]} */ { index, dice, kind }) => {
    if (NO_OPENING.includes(referee)) return turns === "alternate" ? index % 2 : undefined;
    if (kind === "opening") last = Number(dice[1] > dice[0]);
    else if (kind === "turn" && last !== undefined) last = 1 - last;
    return last;
  };
  return {
    seal: commitment.toLowerCase(),
    playerIds: playerIds.map((/** @type {string} */ id) => id.toLowerCase()),
    // A proof's sides are not sealed, so anyone could choose them to make fair dice look unusual.
    hasFreeSides:
      !rolls.every(isTwoD6) &&
      rolls.some((/** @type {{sides: number[]}} */ { sides }) => JSON.stringify(sides) !== JSON.stringify(sealedSides)),
    number: Number.isInteger(settings?.game) ? settings.game : undefined,
    rolls: kinds.map((kind, at) => ({ ...rolls[at], kind })).map((roll) => ({ ...roll, seat: rollerOf(roll) })),
  };
}

/** A proof's labels are not sealed, so anyone could choose them to make fair dice look unusual. The sealed rules decide.
 * Without them, labels count only if they are in the order that a game gives.
 * @param {any} settings @param {GameDice["rolls"]} rolls */
function kindsOf(settings, rolls) {
  const { referee, winnerStarts, openingReroll } = settings?.rules ?? {};
  if (referee === "backgammon") return kindsInOrder(rolls, settings.game === 1 || !winnerStarts, openingReroll);
  const labels = rolls.map(({ kind }) => kind);
  const inOrder = kindsInOrder(rolls, labels.includes("opening"), labels.includes("reroll"));
  return `${labels}` === `${inOrder}` && !NO_OPENING.includes(referee) ? labels : labels.map(() => "turn");
}

/** Opening rolls until one is no tie, perhaps a reroll, and then turns.
 * @param {GameDice["rolls"]} rolls @param {boolean} opens @param {boolean} rerolls */
function kindsInOrder(rolls, opens, rerolls) {
  let due = opens ? "opening" : "turn";
  return rolls.map(({ dice }) => {
    const kind = due;
    if (kind !== "opening" || dice[0] !== dice[1]) due = kind === "opening" && rerolls ? "reroll" : "turn";
    return kind;
  });
}

/** Players go by name, or by id where a name is missing or both have the same. @param {GameDice} game */
function playersOf({ playerIds, names }) {
  const players = playerIds.map((id, seat) => names?.[seat].trim() || id);
  return players[0] === players[1] ? playerIds : players;
}

/** Keeps a record's copy before a proof's, and then the longest. @param {GameDice[]} games */
function withoutCopies(games) {
  /** @type {Map<string, GameDice>} */
  const best = new Map();
  for (const game of games) {
    const other = best.get(game.seal);
    if (!other || (!other.names && (game.names || game.rolls.length > other.rolls.length))) best.set(game.seal, game);
  }
  return [...best.values()];
}

/** @param {Counts} counts @param {number[]} dice a roll, of 2d6, or one die of any other */
function count(counts, dice) {
  for (const face of dice) counts.faces[face - 1]++;
  if (dice.length === 1) return;
  const double = Number(dice[0] === dice[1]);
  counts.rolls++;
  counts.doubles += double;
  counts.pips += (dice[0] + dice[1]) * (1 + double);
  counts.run = double && counts.run + 1;
  counts.streak = Math.max(counts.streak, counts.run);
}

/** @param {string | null} player null for all the dice together @param {Counts} counts @param {number} tests */
function judge(player, { faces, rolls, doubles, streak, pips }, tests) {
  const thrown = faces.reduce((sum, seen) => sum + seen);
  /** @type {(what: string, seen: number, trials: number) => Measure} */
  const sixth = (what, seen, trials) => ({
    ...{ what, seen, expected: trials / 6 },
    ...{ p: Math.min(1, tests * pValue(seen, trials)), range: ordinaryRange(trials, tests) },
  });
  /** @type {Measure[]} */
  const measures = [
    ...faces.map((seen, face) => sixth(`face_${face + 1}`, seen, thrown)),
    sixth("doubles", doubles, rolls),
    {
      ...{ what: "streak", seen: streak, expected: expectedStreak(rolls) },
      ...{ p: Math.min(1, tests * streakChance(streak, rolls)), range: [0, longestOrdinaryStreak(rolls, tests)] },
    },
  ];
  const distance = (/** @type {Measure} */ { seen, expected }) => Math.abs(seen - expected);
  const [rarest] = measures.toSorted((one, other) => one.p - other.p || distance(other) - distance(one));
  const unusual = rarest.p < FALSE_ALARM_RATE;
  return { player, rolls, faces, measures, rarest, unusual, pips: { seen: pips, expected: rolls * PIPS_A_ROLL } };
}
