// Whether a count of one-in-six events, or a streak of them, is unusual.

/** Fair dice are called unusual this often, at most. */
export const FALSE_ALARM_RATE = 0.01;

/** The one rule behind every sentence and chart.
 * @param {number} seen @param {number} trials @param {number} tests how many such counts are being looked at */
export function isOrdinary(seen, trials, tests) {
  return tests * pValue(seen, trials) >= FALSE_ALARM_RATE;
}

/** The lowest and the highest count that are ordinary. @param {number} trials @param {number} tests */
export function ordinaryRange(trials, tests) {
  return [-1, trials + 1].map((outside) => {
    let inside = Math.round(trials / 6);
    while (Math.abs(outside - inside) > 1) {
      const middle = Math.floor((inside + outside) / 2);
      if (isOrdinary(middle, trials, tests)) inside = middle;
      else outside = middle;
    }
    return inside;
  });
}

/** The chance of a count at least this far out: twice the exact binomial tail. @param {number} seen @param {number} trials */
export function pValue(seen, trials) {
  const [count, chance] = seen < trials / 6 ? [trials - seen, 5 / 6] : [seen, 1 / 6];
  // Terms are taken relative to the likeliest count, so that the work grows only with the root of the trials.
  const mode = Math.floor((trials + 1) * chance);
  let [total, tail] = [1, Number(mode >= count)];
  for (const step of [1, -1]) {
    for (let k = mode, term = 1; term > 1e-18 && k + step >= 0 && k + step <= trials; k += step) {
      term *=
        step > 0
          ? ((trials - k) / (k + 1)) * (chance / (1 - chance))
          : (k / (trials - k + 1)) * ((1 - chance) / chance);
      total += term;
      if (k + step >= count) tail += term;
    }
  }
  return Math.min(1, (2 * tail) / total);
}

/** The expected number of streaks at least this long, which bounds the chance of there being one.
 * @param {number} length @param {number} trials */
export function streakChance(length, trials) {
  return 6 ** -length * (1 + ((trials - length) * 5) / 6);
}

/** The average of the longest streak. @param {number} trials */
export function expectedStreak(trials) {
  let sum = 0;
  for (let length = 1; length <= Math.min(trials, 20); length++) sum += 1 - Math.exp(-streakChance(length, trials));
  return sum;
}

/** @param {number} trials @param {number} tests */
export function longestOrdinaryStreak(trials, tests) {
  let length = 0;
  while (length < trials && tests * streakChance(length + 1, trials) >= FALSE_ALARM_RATE) length++;
  return length;
}
