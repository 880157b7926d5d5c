// Each side's faces, doubles and pips against what chance gives, under one sentence.

import { audit } from "../core/audit.js";
import { isUuid } from "../core/fields.js";
import { isTwoD6 } from "../core/sides.js";
import { facesChart } from "./chart.js";
import { html } from "./dom.js";
import { nameOr, say } from "./language.js";

/** @typedef {import("../core/audit.js").Side} Side */

const FEWEST_ROLLS = 30;
const [SIDES_OPEN, SIDES_LISTED] = [2, 10]; // Besides those that are flagged.

/** Undefined if the games have no dice. @param {import("../core/audit.js").GameDice[]} games checked ones
 * @param {string} [first] the player to show before the others */
export function diceFigures(games, first) {
  const { sides, tests, games: count } = audit(games);
  if (!sides.length) return undefined;
  const [total, ...players] = sides;
  players.sort((one, other) => Number(other.player === first) - Number(one.player === first));
  const listed = players.filter((side, at) => side.unusual || at < SIDES_LISTED);
  const section = (/** @type {Side} */ side, /** @type {boolean} */ isOpen) =>
    html(
      "details",
      { class: "side", open: isOpen || side.unusual },
      html(
        "summary",
        {},
        html("bdi", {}, nameOf(side, games)),
        " ",
        html("small", {}, say("side_rolls", { count: side.rolls })),
      ),
      facesChart(side.faces, tests),
      figuresTable(side),
    );
  const [rarest] = sides.toSorted((one, other) => one.rarest.p - other.rarest.p);
  return html(
    "div",
    { class: "dice-figures", "data-unusual": String(rarest.unusual) },
    html("p", { class: "judgement" }, rarest.unusual ? unusual(rarest, games) : ordinary(total, count)),
    ...listed.map((side, at) => section(side, at < SIDES_OPEN)),
    section(total, !players.length),
    listed.length < players.length && html("p", {}, say("more_players", { count: players.length - listed.length })),
    html("p", { class: "note" }, say("figures_key")),
    !games.every(({ rolls }) => rolls.every(isTwoD6)) && html("p", { class: "note" }, say("figures_other_dice")),
  );
}

/** @param {Side} total @param {number} count of games */
function ordinary({ rolls, measures }, count) {
  const { seen, expected } = measures[6];
  const games = say("games_counted", { count });
  return say(rolls < FEWEST_ROLLS ? "dice_too_few" : "dice_ordinary", { count: rolls, games, seen, expected });
}

/** @param {Side} side @param {import("../core/audit.js").GameDice[]} games */
function unusual(side, games) {
  const { what, seen, expected, p } = side.rarest;
  const odds = p > 1e-6 ? say("odds_about", { count: Math.round(1 / p) }) : say("odds_tiny");
  return say("dice_unusual", {
    name: nameOf(side, games),
    what: say(`measure_${what}`, { count: seen }),
    expected,
    odds,
  });
}

/** Someone with no name goes by the colour that they played, and the start of their id.
 * @param {Side} side @param {import("../core/audit.js").GameDice[]} games */
function nameOf({ player }, games) {
  if (player === null) return say("all_dice_together");
  const game = isUuid(player) && games.find(({ playerIds }) => playerIds.includes(player));
  if (!game) return nameOr(player, 0);
  const seat = game.playerIds.indexOf(player);
  return `${nameOr(game.names?.[seat], seat)} (${player.slice(0, 4)})`;
}

/** @param {Side} side */
function figuresTable({ measures, pips }) {
  const number = (/** @type {number} */ count) => say("number", { count });
  /** @param {{what: string, seen: number, expected: number, range?: number[]}} measure */
  const row = ({ what, seen, expected, range }) => {
    const mark = range && seen > range[1] ? "▲" : range && seen < range[0] ? "▼" : "";
    const cells = [mark + number(seen), number(expected), range ? range.map(number).join("–") : "–"];
    return html(
      "tr",
      { "data-measure": what },
      html("th", { scope: "row" }, say(`row_${what}`)),
      ...cells.map((cell) => html("td", {}, cell)),
    );
  };
  const heads = ["seen", "expected", "ordinary"].map((key) => html("th", { scope: "col" }, say(`column_${key}`)));
  const rows = [...measures.slice(6), { what: "pips", seen: pips.seen, expected: Math.round(pips.expected) }].map(row);
  return html("table", {}, html("thead", {}, html("tr", {}, html("td"), ...heads)), html("tbody", {}, ...rows));
}
