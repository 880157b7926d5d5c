// A finished game of backgammon as the steps of a replay: its start, then each turn and each decision.

import { Match } from "./backgammon/match.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {import("./backgammon/position.js").Position} Position */
/**
 * @typedef {object} Step
 * @property {Message} [roll] The event of the dice that lie on the board.
 * @property {Message} [acted] The event of the play or the decision.
 * @property {Position} before
 * @property {Position} position
 * @property {number} cube 0 if there is none.
 * @property {number} [cubeOwner]
 */

/** The steps of each game that has ended, by its number. @param {import("./table.js").Table} table a checked one */
export function replaySteps({ log, games, settings: { rules } }) {
  const match = new Match(rules);
  /** @type {Map<number, Step[]>} */
  const byGame = new Map();
  /** @type {Step[]} */
  let steps = [];
  /** @type {Message | undefined} */
  let roll;
  /** @param {Position} before @param {Message} [acted] */
  const add = (before, acted) => {
    const hasCube = rules.cube && rules.matchLength !== 1 && !match.crawfordGame;
    const { position, cube, cubeOwner } = match;
    steps.push({ roll, acted, before, position, cube: hasCube ? cube : 0, cubeOwner });
  };
  for (const event of log.map((line) => JSON.parse(line))) {
    const before = match.position;
    if (event.type === "started") {
      const previous = games[event.game - 2]?.ended;
      match.startGame(previous?.winner, previous?.score ?? [0, 0]);
      [steps, roll] = [[], undefined];
      add(match.position);
      if (games[event.game - 1].ended) byGame.set(event.game, steps);
    } else if (event.type === "rolled") {
      match.rolled((roll = event).dice);
      add(before);
    } else if (event.type === "acted") {
      match.act(event.seat, event.action);
      const isPlay = event.action.type === "play";
      if (isPlay && !steps.at(-1)?.acted) steps.pop(); // A roll and its play are one step.
      add(before, event);
      if (isPlay) roll = undefined;
    }
  }
  return byGame;
}
