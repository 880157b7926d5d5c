// What the rosette opens, and the answer to "But I keep getting doubles".

import { Finding } from "../core/bytes.js";
import { sealCode } from "../core/dice.js";
import { chart, doublesSentence, facesChart } from "./chart.js";
import { downloadButton, html } from "./dom.js";
import { findingBox, recordButton, witnessButton } from "./evidence.js";
import { say } from "./language.js";
import { rosette } from "./rosette.js";
import { playerName } from "./story.js";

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
  return html(
    "div",
    attributes,
    html("h2", {}, say("every_roll_checked")),
    html("p", {}, say("rolls_match", { count }) + scope),
  );
}

/** @param {Follower} client */
export function sealStory(client) {
  const { table } = client;
  const { game, blind } = table;
  const seal = game?.scheme.seal ?? "";
  const done = {
    sealed: seal,
    mixed: game?.scheme.ready,
    checked: !findingOf(client) && (game?.ended || (blind && game?.rolls.length)),
  };
  const steps = Object.entries(done).map(([step, isDone]) =>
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
  const proofs = table.games
    .filter(({ ended, scheme }) => ended && scheme.seal)
    .map((one) =>
      downloadButton(say("download_proof", { game: one.number }), `${one.id}.proof.json`, () =>
        JSON.stringify(table.proof(one)),
      ),
    );
  const mat =
    client.closed &&
    table.turns.refereed &&
    game &&
    html("a", { class: "button", href: `matches/${table.id}.mat`, download: true }, say("download_mat"));
  return [
    html(
      "div",
      { class: "seal-large" },
      rosette(seal),
      html("p", { class: "code" }, seal ? sealCode(seal) : say("not_sealed_yet")),
    ),
    html("ol", { class: "steps" }, ...steps),
    verdictBox(client),
    html("p", { class: "note" }, say(blind ? "limit_blind" : "limit_sealed"), " ", say("limit_page")),
    html(
      "details",
      {},
      html("summary", {}, say("technical_details")),
      html(
        "dl",
        {},
        ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, html("code", {}, value))]),
      ),
      html(
        "p",
        { class: "row" },
        ...proofs,
        client.closed && recordButton(client, "record"),
        mat,
        witnessButton(client),
      ),
    ),
  ];
}

/** @param {import("../core/table.js").Table} table */
export function doublesStory(table) {
  const rolls = table.games.flatMap((game) => game.rolls);
  const doubles = [0, 1].map((seat) => {
    const own = rolls.filter((roll) => roll.seat === seat && roll.kind !== "opening");
    return {
      label: playerName(table, seat),
      seen: own.filter(({ dice }) => dice[0] === dice[1]).length,
      trials: own.length,
    };
  });
  const faces = [0, 0, 0, 0, 0, 0];
  for (const face of rolls.flatMap((roll) => roll.dice)) faces[face - 1]++;
  const note = html("p", { class: "note" }, say("chart_key"), " ", say("openings_left_out"));
  return [
    ...doubles.map((tally) => doublesSentence(tally, 2)),
    chart(say("doubles"), doubles),
    facesChart(faces),
    note,
  ];
}
