// The house's review of a match. It is an engine's opinion, which this device cannot check, so it is shown apart.

import { button, fill, html, svg } from "./dom.js";
import { has, language, say } from "./language.js";
import { playerName } from "./story.js";

/** @typedef {import("../core/table.js").Table} Table */
/** @typedef {import("../core/replay-steps.js").Step} Step */
/** @typedef {{kind: string, made: string, best: string, error: number, cost: number, xgid: string, gnubgId: string}} Decision */
/** @typedef {{game: number, number: number, seat: number, dice?: number[], luck: number, chance: number | null, decisions: Decision[]}} Move */
/**
 * @typedef {object} Review As `fairdice review --json` prints it.
 * @property {string} engine
 * @property {number} matchLength
 * @property {{luck: number, cost: number, pr: number | null}[]} players
 * @property {{total: number, dice: number, play: number, rest: number}} split
 * @property {Move[]} moves
 */

const NUMBERED = ["play", "double", "take", "drop", "beaver"];
const WORTH_SHOWING = 0.02;
const WORST_SHOWN = 3;
/** @type {Record<number, string>} */
const REFUSALS = { 403: "unknown", 404: "unknown", 413: "too_long", 422: "rules", 429: "busy", 503: "busy" };

/** False in a saved copy of the page, which may not connect, and where only tickets open a table. */
export function houseReviews() {
  const { reviews, guests } = document.documentElement.dataset;
  const mayConnect = document.querySelector("meta[content*=\"connect-src 'self'\"]") && location.protocol !== "file:";
  return reviews === "true" && guests !== "false" && Boolean(mayConnect);
}

/** The steps that a review numbers, from 1. @param {Step[]} steps of one game */
export function numberedSteps(steps) {
  return steps.filter(({ acted }) => NUMBERED.includes(acted?.action.type));
}

/** @param {Table} table a closed one @param {{review?: Review}} kept outlasts the card
 * @param {{onReady: () => void, goTo: (move: Move) => void}} replay */
export function reviewCard(table, kept, { onReady, goTo }) {
  const [body, status] = [html("div"), html("p", { role: "status" })];
  const ask = async () => {
    fill(body, html("progress", { "aria-label": say("review_waiting") }));
    fill(status, say("review_waiting"));
    let refusal = "failed";
    try {
      const reply = await fetchReview(table.id);
      refusal = REFUSALS[reply.status] ?? refusal;
      const review = await reply.json();
      fill(body, ...contents(table, review, goTo));
      fill(status, conclusion(table, review));
      kept.review = review;
    } catch {
      fill(body, ["busy", "failed"].includes(refusal) && button(say("review_ask"), ask));
      return fill(status, say(`review_refused_${refusal}`));
    }
    onReady();
  };
  fill(body, ...(kept.review ? contents(table, kept.review, goTo) : [button(say("review_ask"), ask)]));
  fill(status, kept.review && conclusion(table, kept.review));
  const head = [html("h2", {}, say("review_title")), html("p", { class: "note" }, say("review_unchecked"))];
  return html("section", { class: "card review" }, ...head, status, body);
}

/** What the review says of one step. @param {Review} review @param {number} game @param {number} number */
export function opinionOn(review, game, number) {
  const move = review.moves.find((one) => one.game === game && one.number === number);
  if (!move) return undefined;
  const errors = move.decisions.filter(({ error }) => error >= WORTH_SHOWING);
  const sentences = [
    move.dice && say("review_roll_luck", { luck: amount(review, move.luck) }),
    ...errors.map((decision) => better(review, decision)),
    !errors.length && move.decisions.length > 0 && say("review_no_error"),
  ];
  return html(
    "p",
    { class: "opinion" },
    html("strong", {}, `${say("review_title")}: `),
    sentences.filter(Boolean).join(" "),
  );
}

/** @param {string} tableId */
async function fetchReview(tableId) {
  for (;;) {
    const reply = await fetch(new URL(`reviews/${tableId}`, location.href));
    if (reply.status !== 202) return reply;
    await new Promise((done) => setTimeout(done, 2000));
  }
}

/** @param {Table} table @param {Review} review @param {(move: Move) => void} goTo */
function contents(table, review, goTo) {
  const players = [0, 1].flatMap((seat) => {
    const { luck, cost, pr } = review.players[seat];
    const facts = { luck: amount(review, luck), cost: amount(review, cost, "never"), pr: pr ?? "–" };
    return [
      html("h3", {}, html("bdi", {}, playerName(table, seat))),
      html("p", {}, say("review_figures", facts)),
      html("ul", {}, ...["play", "cube"].flatMap((kind) => worst(review, seat, kind, goTo))),
    ];
  });
  const method = say(review.matchLength ? "review_method_match" : "review_method_money", { engine: review.engine });
  return [chancesChart(table, review), ...players, html("p", { class: "note" }, method, " ", say("review_pr"))];
}

/** @param {Review} review @param {number} seat @param {string} kind @param {(move: Move) => void} goTo */
function worst(review, seat, kind, goTo) {
  return review.moves
    .flatMap((move) => (move.seat === seat ? move.decisions.map((decision) => ({ move, decision })) : []))
    .filter(({ decision }) => decision.kind === kind && decision.error >= WORTH_SHOWING)
    .sort((one, other) => other.decision.error - one.decision.error)
    .slice(0, WORST_SHOWN)
    .map(({ move, decision }) =>
      html(
        "li",
        {},
        button(say("review_place", move), () => goTo(move)),
        html("p", {}, better(review, decision)),
        html(
          "details",
          {},
          html("summary", {}, say("review_ids")),
          ...[decision.xgid, decision.gnubgId].map((id) => html("code", {}, id)),
        ),
      ),
    );
}

/** @param {Review} review @param {Decision} decision */
function better(review, { kind, made, best, cost }) {
  const words = (/** @type {string} */ choice) => {
    const key = `review_choice_${choice.replace(" ", "_")}`;
    return kind === "cube" && has(key) ? say(key) : choice;
  };
  return say("review_better", { made: words(made), best: words(best), cost: amount(review, cost, "never") });
}

/** From the side of the player who gained. @param {Table} table @param {Review} review */
function conclusion(table, review) {
  const seat = review.split.total >= 0 ? 0 : 1;
  const parts = Object.entries(review.split).map(([part, value]) => [part, amount(review, seat ? -value : value)]);
  const key = review.matchLength ? "review_split_match" : "review_split_money";
  return say(key, { ...Object.fromEntries(parts), name: playerName(table, seat) });
}

/** @param {Review} review @param {number} value @param {"exceptZero" | "never"} [signDisplay] */
function amount({ matchLength }, value, signDisplay = "exceptZero") {
  const [style, digits] = matchLength ? /** @type {const} */ (["percent", 1]) : /** @type {const} */ (["decimal", 2]);
  return value.toLocaleString(language(), {
    style,
    signDisplay,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** @param {Table} table @param {Review} review */
function chancesChart(table, review) {
  const [left, width, top, height] = [38, 316, 8, 120];
  const rolls = review.moves.filter(({ chance }) => chance !== null);
  const y = (/** @type {number} */ chance) => top + height * (1 - chance);
  const points = rolls.map(({ game, chance }, at) => ({
    game,
    x: left + (width * at) / Math.max(rolls.length - 1, 1),
    y: y(Number(chance)),
  }));
  const games = [...Map.groupBy(points, ({ game }) => game)].flatMap(([game, inGame], _, all) => [
    svg("polyline", { points: inGame.map((point) => `${point.x},${point.y}`).join(" ") }),
    svg("path", { class: "rule", d: `M${inGame[0].x} ${top}v${height}` }),
    all.length <= 12 && svg("text", { x: inGame[0].x, y: top + height + 15 }, String(game)),
  ]);
  const scale = [0, 0.5, 1].flatMap((chance) => [
    svg("path", { class: "rule", d: `M${left} ${y(chance)}h${width}` }),
    svg("text", { x: left / 2 - 1, y: y(chance) + 4 }, chance.toLocaleString(language(), { style: "percent" })),
  ]);
  const title = say(review.matchLength ? "review_chart_match" : "review_chart_money", { name: playerName(table, 0) });
  const picture = svg(
    "svg",
    { viewBox: "0 0 360 148", class: "chart", role: "img", "aria-label": title },
    ...scale,
    ...games,
  );
  return html("figure", {}, html("figcaption", {}, title), picture);
}
