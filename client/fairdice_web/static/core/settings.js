// Settings with every default spelled out, so that the house has no blank to fill in as it likes.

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

/** @param {Record<string, any>} settings */
export function withDefaults({ rules: given, scheme = "sealed", timing, maxRolls, app = null, ...unknown }) {
  const refereed = given?.referee === "backgammon";
  const rules = {
    ...(refereed ? preset("backgammon", 5) : { referee: "dice", turns: "alternate", games: 1 }),
    ...given,
  };
  const reserveMs = 2 * MINUTE * (rules.matchLength || rules.games);
  const usual = refereed && !timing ? { delayMs: 12_000, reserveMs } : { delayMs: 10 * MINUTE, reserveMs: 0 };
  maxRolls ||= scheme === "blind" ? 1024 : 100_000;
  return { rules, scheme, timing: { ...usual, joinMs: 60 * MINUTE, ...timing }, maxRolls, app, ...unknown };
}
