// Steps through the finished games of a checked log, by buttons and arrow keys. Games without a board show their rolls.

import { gamesOf } from "../core/audit.js";
import { pips } from "../core/backgammon/position.js";
import { sealCode } from "../core/dice.js";
import { replaySteps } from "../core/replay-steps.js";
import { Board } from "./board.js";
import { button, fill, html } from "./dom.js";
import { say } from "./language.js";
import { setting } from "./match/settings.js";
import { notation } from "./notation.js";
import { houseReviews, numberedSteps, opinionOn, reviewCard } from "./review.js";
import { rollList } from "./roll-list.js";
import { describe, ending, playerName } from "./story.js";

/** @typedef {import("../core/table.js").Table} Table */
/** @typedef {import("../core/table.js").Game} Game */
/** @typedef {import("../core/replay-steps.js").Step} Step */
/**
 * @typedef {object} Options
 * @property {number} [seat] The one at the bottom.
 * @property {{game?: number, step?: number, review?: import("./review.js").Review}} [place] Where to open. It is kept up to date.
 * @property {(step: Step, game: Game) => void} [onStep]
 */

/** Leaves the container empty if no game has finished.
 * @param {HTMLElement} container @param {Table} table that has been through its whole log @param {Options} [options] */
export function showReplay(container, table, { seat = 0, place = {}, onStep } = {}) {
  const games = gamesOf(table);
  if (!games.length) return fill(container);
  const body = html("div");
  const stepsByGame = table.turns.refereed ? replaySteps(table) : undefined;
  const open = (/** @type {number} */ number) => {
    if (number !== place.game) Object.assign(place, { game: number, step: 0 });
    chooser.value = String(number);
    const at = games.findIndex((game) => game.number === number);
    const steps = stepsByGame?.get(number);
    if (!steps) return fill(body, rollList(games[at]));
    const next = games[at + 1]?.number;
    const onNext = next ? () => (open(next), body.querySelector("input")?.focus({ preventScroll: true })) : undefined;
    fill(body, stepper(table, table.games[number - 1], steps, { seat, place, onStep }, onNext));
  };
  /** @type {HTMLSelectElement} */
  const chooser = html(
    "select",
    {
      "aria-label": say("replay_choose_game"),
      hidden: games.length === 1,
      onchange: () => open(Number(chooser.value)),
    },
    ...games.map(({ number }) => html("option", { value: number }, say("replay_game", { game: number }))),
  );
  const head = html(
    "div",
    { class: "replay-head" },
    html("h2", {}, say(stepsByGame ? "replay_title" : "rolls_title")),
    chooser,
  );
  const terms = html("p", { class: "note replay-terms" }, describe(table.settings));
  const goTo = (/** @type {import("./review.js").Move} */ { game, number }) => {
    const steps = stepsByGame?.get(game) ?? [];
    Object.assign(place, { game, step: steps.indexOf(numberedSteps(steps)[number - 1] ?? steps.at(-1)) });
    open(game);
    body.querySelector("input")?.focus({ preventScroll: true });
    head.scrollIntoView();
  };
  const isReviewable = stepsByGame && table.closed && houseReviews();
  const review = isReviewable && reviewCard(table, place, { onReady: () => open(Number(place.game)), goTo });
  fill(container, html("div", { class: "card replay" }, head, body, terms), review);
  open(Number(place.game ?? games[0].number));
}

/** @param {Table} table @param {Game} game @param {Step[]} steps
 * @param {Options & Required<Pick<Options, "seat" | "place">>} options @param {() => void} [onNext] opens the next game */
function stepper(table, game, steps, { seat, place, onStep }, onNext) {
  const last = steps.length - 1;
  const board = new Board(seat);
  board.flip(setting("flipped"));
  const players = [0, 1].map(() => html("p", { class: "replay-player" }));
  const caption = html("div", { class: "replay-caption", "aria-live": "polite", "aria-atomic": "true" });
  const workings = html("div");
  const nextGame = onNext && button(say("replay_next_game"), onNext, { class: "primary" });

  const go = (/** @type {number} */ wanted) => {
    const at = (place.step = Math.max(0, Math.min(last, wanted)));
    const step = steps[at];
    board.show(pictureOf(step));
    const score = (at === last ? game : table.games[game.number - 2])?.ended?.score ?? [0, 0];
    players.forEach((element, one) => fill(element, ...playerLine(table, one, pips(step.position[one]), score[one])));
    const end = at === last && game.ended && html("p", {}, html("strong", {}, ending(table, game.ended, game.how)));
    const opinion = place.review && opinionOn(place.review, game.number, numberedSteps(steps).indexOf(step) + 1);
    fill(caption, html("p", { class: "replay-said" }, whatHappened(table, step)), checkLine(game, step), opinion, end);
    fill(workings, ...workingsOf(game, step.roll));
    slider.value = String(at);
    // A disabled button would lose the focus.
    buttons.forEach((one, which) => one.setAttribute("aria-disabled", String(at === (which < 2 ? 0 : last))));
    if (nextGame) nextGame.hidden = at < last;
    onStep?.(step, game);
  };
  const by = (/** @type {number} */ count) => go(Number(place.step) + count);
  /** @type {[string, string, string, () => void][]} */
  const moves = [
    ["first", "«", "Home", () => go(0)],
    ["back", "‹", "ArrowLeft", () => by(-1)],
    ["forward", "›", "ArrowRight", () => by(1)],
    ["last", "»", "End", () => go(last)],
  ];
  const buttons = moves.map(([name, sign, key, move]) =>
    button(sign, move, { "aria-label": say(`replay_${name}`), "aria-keyshortcuts": key, "data-action": name }),
  );
  /** @type {HTMLInputElement} */
  const slider = html("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": say("replay_step"),
    oninput: () => go(Number(slider.value)),
  });
  const element = html(
    "div",
    { class: "stepper" },
    ...[players[1 - seat], board.element, players[seat]],
    html("div", { class: "replay-buttons" }, ...buttons),
    ...[slider, caption, nextGame],
    html("details", {}, html("summary", {}, say("replay_workings")), workings),
    html("p", { class: "note replay-keys" }, say("replay_keys")),
  );
  listenForKeys(element, Object.fromEntries(moves.map(([, , key, move]) => [key, move])));
  go(place.step ?? 0);
  return element;
}

/** The keys go to the replay that has the focus. The arrows go otherwise to the first that is on show.
 * @param {HTMLElement} element @param {Record<string, () => void>} moves by key */
function listenForKeys(element, moves) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!element.isConnected) return removeEventListener("keydown", onKey);
    const focused = document.activeElement;
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!Object.hasOwn(moves, event.key) || isModified || focused?.matches("select, textarea, [type=text]")) return;
    const shown = [...document.querySelectorAll(".stepper")].find((one) => !one.closest("details:not([open])"));
    if ((focused?.closest(".stepper") ?? (event.key.startsWith("Arrow") && shown)) !== element) return;
    event.preventDefault();
    moves[event.key]();
  };
  addEventListener("keydown", onKey);
}

/** @param {Step} step @returns {import("./board.js").Picture} */
function pictureOf({ roll, acted, position, cube, cubeOwner }) {
  const play = acted?.action.type === "play" ? { seat: acted.seat, moves: acted.action.moves } : undefined;
  return { position, cube, cubeOwner, play, dice: roll?.dice, roller: roll?.seat, rollKey: roll?.n };
}

/** @param {Table} table @param {number} seat @param {number} count of pips @param {number} score */
function playerLine(table, seat, count, score) {
  return [
    html("span", { class: `replay-disc seat${seat}` }),
    html("bdi", {}, playerName(table, seat)),
    html("small", {}, say("pips", { count })),
    html("strong", {}, html("span", { class: "spoken" }, `${say("score")} `), String(score)),
  ];
}

/** @param {Table} table @param {Step} step */
function whatHappened(table, { roll, acted }) {
  const [name, dice] = [playerName(table, (acted ?? roll)?.seat ?? null), roll?.dice.join("-")];
  if (!acted)
    return say(!roll ? "replay_start" : roll.seat === null ? "replay_opening" : "replay_rolls", { name, dice });
  const { type, moves, level } = acted.action;
  if (type !== "play") return say(`did_${type}`, { name, level: say(`level_${level ?? 1}`) });
  return say(moves.length ? "replay_plays" : "replay_cannot_move", { name, dice, moves: notation(moves) });
}

/** @param {Game} game @param {Step} step */
function checkLine({ scheme, rolls }, { roll, acted }) {
  const facts = { code: sealCode(scheme.seal), roll: (roll?.index ?? 0) + 1, rolls: rolls.length };
  const isPlay = acted?.action.type === "play";
  const key = isPlay ? "play" : acted ? "decision" : roll ? "roll" : "seal";
  return html("ul", { class: "checks" }, html("li", { class: "passed" }, say(`replay_checked_${key}`, facts)));
}

/** What the dice were worked out from. @param {Game} game @param {Step["roll"]} roll */
function workingsOf({ scheme }, roll) {
  const isSealed = "seed" in scheme;
  const secrets = isSealed ? [...scheme.contributions, scheme.ready ? scheme.seed : ""] : (roll?.links ?? []);
  const rows = [
    ["replay_seal", scheme.seal],
    ...["replay_white", "replay_black", "replay_house"].map((key, party) => [key, secrets[party]]),
  ];
  const terms = rows.flatMap(([key, hex]) =>
    hex ? [html("dt", {}, say(key)), html("dd", {}, html("code", {}, hex))] : [],
  );
  return [html("p", {}, say(isSealed ? "replay_how_sealed" : "replay_how_blind")), html("dl", {}, ...terms)];
}
