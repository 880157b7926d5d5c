// What the rosette opens, and the answer to "But I keep getting doubles".

import { gamesOf } from "../core/audit.js";
import { Finding } from "../core/bytes.js";
import { sealCode } from "../core/dice.js";
import { isTicketed } from "../core/ticket.js";
import { diceFigures } from "./dice-figures.js";
import { downloadButton, html } from "./dom.js";
import { findingBox, recordButton, witnessButton } from "./evidence.js";
import { say } from "./language.js";
import { rosette } from "./rosette.js";

/** @typedef {import("../core/spectator.js").Spectator} Follower */

/** What went wrong, if anything has. @param {Follower} client */
export function findingOf(client) {
  if (client.failure instanceof Finding) return client.failure;
  return client.closed ? client.checker.gap() : client.silence;
}

/** Undefined while the table is open and honest. @param {Follower} client */
export function verdictBox(client) {
  const finding = findingOf(client);
  const { table } = client.checker;
  if (finding) return findingBox(client, finding);
  if (!table || !client.closed || !table.games.length) return undefined;
  const count = table.games.reduce((sum, game) => sum + game.rolls.length, 0);
  const scope = table.turns.refereed ? ` ${say("plays_checked")}` : "";
  const attributes = { class: "verdict", role: "status", "data-verdict": "verified" };
  if (!count) return html("div", attributes, html("h2", {}, say("no_rolls_made")));
  return html(
    "div",
    attributes,
    html("h2", {}, say("every_roll_checked")),
    html("p", {}, say("rolls_match", { count }) + scope),
    client.checker.unwitnessed > 0 && html("p", {}, say("taken_over")),
  );
}

/** @param {Follower} client */
function stepsDone(client) {
  const { game, blind } = client.table;
  return {
    sealed: Boolean(game?.scheme.seal),
    mixed: Boolean(game?.scheme.ready),
    checked: !findingOf(client) && Boolean(game?.rolls.length && (game.ended || blind)),
  };
}

/** The key of the rosette's heading, which must not call a cheat's dice fair. @param {Follower} client */
export function sealTitle(client) {
  return findingOf(client) ? "the_seal" : "provably_fair";
}

/** Changes whenever `sealStory` would. @param {Follower} client */
export function sealState(client) {
  const { games } = client.table;
  return [games.length, Boolean(games.at(-1)?.ended), stepsDone(client), client.closed, findingOf(client)?.code];
}

/** @param {Follower} client */
export function downloads(client) {
  const { table, closed, checker } = client;
  const proofs = table.games
    .filter(({ ended, scheme }) => ended && scheme.seal)
    .map((game) =>
      downloadButton(say("download_proof", { game: game.number }), `${game.id}.proof.json`, () =>
        JSON.stringify(table.proof(game)),
      ),
    );
  const href = `${checker.intended.address}/matches/${table.id}.mat`;
  const mat =
    closed &&
    table.turns.refereed &&
    !isTicketed(client) &&
    html("a", { class: "button", href, download: true }, say("download_mat"));
  return html("p", { class: "row" }, closed && recordButton(client, "record"), mat, ...proofs, witnessButton(client));
}

/** @param {Follower} client */
export function sealStory(client) {
  const { table } = client;
  const { game, blind } = table;
  const seal = game?.scheme.seal ?? "";
  const steps = Object.entries(stepsDone(client)).map(([step, isDone]) =>
    html(
      "li",
      { class: isDone ? "done" : "" },
      html("strong", {}, say(`step_${step}`)),
      isDone ? html("span", { class: "spoken" }, ` (${say("done")})`) : "",
      " ",
      say(`step_${step}_${table.settings.scheme}`),
    ),
  );
  const facts = [
    [say("table_id"), table.id],
    [say("house_key"), table.houseKey],
  ];
  for (const { number, scheme } of table.games)
    if (scheme.seal) facts.push([say("seal_of_game", { game: number }), scheme.seal]);
  return [
    html(
      "div",
      { class: "seal-large" },
      rosette(seal),
      html("p", { class: "code" }, seal ? sealCode(seal) : say("not_sealed_yet")),
    ),
    html("ol", { class: "steps" }, ...steps),
    verdictBox(client),
    html(
      "p",
      { class: "note" },
      say(blind ? "limit_blind" : "limit_sealed"),
      " ",
      say(isTicketed(client) ? "limit_page:ticket" : "limit_page"),
    ),
    html(
      "details",
      {},
      html("summary", {}, say("technical_details")),
      html(
        "dl",
        {},
        ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, html("code", {}, value))]),
      ),
      downloads(client),
    ),
  ];
}

/** Counted and judged as in My dice, so that the two agree. @param {Follower} client */
export function doublesStory(client) {
  const { table } = client;
  const figures = diceFigures(gamesOf(table));
  const isUnderWay = table.games.some(({ ended }) => !ended);
  return [
    isUnderWay ? html("p", {}, say("finished_games_only")) : !figures && html("p", {}, say("no_rolls_made")),
    figures,
    !isTicketed(client) && html("a", { class: "button", href: "fair", target: "_blank" }, say("my_dice")),
  ];
}
