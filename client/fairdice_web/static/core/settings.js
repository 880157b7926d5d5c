// Settings with every default spelled out, so that the house has no blank to fill in as it likes.

import { sidesOf } from "./sides.js";

const MINUTE = 60_000;

/** The usual rules of a variant for a match to `length` points, or for a money session if that is 0.
 * @param {string} variant @param {number} length */
export function preset(variant, length) {
  const [tavla, money] = [variant === "tavla", length === 0];
  return {
    ...{ referee: "backgammon", variant, matchLength: length, games: money ? 10 : 0, cubeLimit: 64 },
    ...{ cube: !tavla, crawford: !tavla && !money, jacoby: !tavla && money, beaver: !tavla && money, triple: !tavla },
    ...{ openingReroll: tavla, winnerStarts: tavla, homeHitAndRun: true, forcedBearoff: false },
  };
}

/** Whether a table's game is more than backgammon or 2d6 in turn. @param {Record<string, any>} rules */
export function needsOwnProgram({ referee, turns, dice, moves, results, private: hasPrivateDice }) {
  const seatsState = results && turns !== "host";
  return Boolean(referee === "plugin" || turns === "held" || dice || moves || hasPrivateDice || seatsState);
}

/** @param {Record<string, any>} settings */
export function withDefaults({ rules: given, scheme = "sealed", timing, maxRolls, app = null, ...unknown }) {
  const refereed = given?.referee === "backgammon";
  const others =
    given?.referee === "plugin"
      ? { version: 1, games: 1, options: null }
      : { referee: "dice", turns: "alternate", games: 1 };
  /** @type {Record<string, any>} */
  const rules = { ...(refereed ? preset("backgammon", 5) : others), ...given };
  // These came later, and are left out at their defaults.
  for (const flag of ["moves", "results", "private"]) if (rules[flag] === false) delete rules[flag];
  if (rules.dice) rules.dice = sidesOf(rules.dice) ?? rules.dice;
  const reserveMs = 2 * MINUTE * (rules.matchLength || rules.games);
  const usual = refereed && !timing ? { delayMs: 12_000, reserveMs } : { delayMs: 10 * MINUTE, reserveMs: 0 };
  maxRolls ||= scheme === "blind" ? 1024 : 100_000;
  return { rules, scheme, timing: { ...usual, joinMs: 60 * MINUTE, ...timing }, maxRolls, app, ...unknown };
}
