// A verifier's report: the verdict, what stands beside it, and the checks.

import { checkItem, depthLists } from "./depth.js";
import { html } from "./dom.js";
import { explain, say } from "./language.js";

/** @typedef {import("../core/verify.js").Report} Report */
/** @typedef {import("../core/table.js").Table} Table */

/** @param {Report} report @param {string} name the file's */
export function verdictCard(report, name) {
  const { verdict, finding, table, withheld, unproved, left } = report;
  const count = report.games.reduce((sum, game) => sum + game.rolls.length, 0);
  const sentences = [
    finding ? reason(finding, name, table) : say(count ? "shown_rolls_follow" : "shown_no_rolls", { count }),
    table && left.includes("check_rolls") && say("seed_not_revealed"),
    withheld && say("withheld_unchecked", { count: withheld }),
    table && forfeit(table),
  ];
  const caveats = unproved.map((key) => html("li", {}, say(key, { key: table?.houseKey })));
  return html(
    "div",
    { class: `verdict ${verdict}`, "data-code": finding?.code },
    html("h2", {}, title(report, count)),
    ...sentences.map((sentence) => (sentence ? html("p", {}, sentence) : undefined)),
    caveats.length > 0 && html("p", {}, html("strong", {}, say(table ? "record_cannot_show" : "proof_cannot_show"))),
    caveats.length > 0 && html("ul", {}, ...caveats),
    finding && technical(finding.code),
  );
}

/** An exception in this page's own code, which is no finding about the file. @param {unknown} error */
export function crashCard(error) {
  return html(
    "div",
    { class: "verdict unreadable" },
    html("h2", {}, say("verdict_unreadable")),
    html("p", {}, say("page_failed")),
    technical(String(error)),
  );
}

/** @param {Report} report */
export function checksCard({ passed, failed, left }) {
  return html(
    "div",
    { class: "card" },
    failed && html("h2", {}, say("failed")),
    failed && html("ul", { class: "checks" }, checkItem("failed", failed)),
    ...depthLists({ passed, left }, "h2"),
  );
}

/** A proof may be any first part of a game, so only a closed record can speak of every roll.
 * @param {Report} report @param {number} count */
function title({ verdict, finding, table }, count) {
  if (finding) return say(finding.code === "left_to_command" ? "checked_in_part" : `verdict_${verdict}`);
  if (!count) return say("no_rolls_to_check");
  return say(table ? "every_roll_checked" : "these_rolls_checked", { count });
}

/** @param {import("../core/bytes.js").Finding} finding @param {string} name @param {Table} [table] */
function reason(finding, name, table) {
  const { code } = finding;
  if (code.startsWith("no_")) return `${say(`problem_${code}`)}. ${say(`problem_${code}_next`)}`;
  if (code !== "secret_unanswered" || !table?.closed) return explain(finding, name);
  const { seat, reason: ending } = table.closed;
  const charge =
    seat === null
      ? `${say(`ended_${ending}`)} ${say("nobody_was_charged")}`
      : say("seat_was_charged", { seat: nameOf(table, seat) });
  return `${say("gave_secret_for_no_roll", { seat: nameOf(table, table.game.scheme.given[0]) })} ${charge}`;
}

/** The winner is the one that the signed ending names, whoever led until then. @param {Table} table */
function forfeit(table) {
  const { reason: ending, seat, winner } = table.closed ?? {};
  if (!table.finished || winner === null || (ending !== "left" && ending !== "timeout")) return undefined;
  return say(`forfeit_win_${ending}`, { seat: nameOf(table, seat), winner: nameOf(table, winner) });
}

/** @param {Table} table @param {number} seat */
function nameOf(table, seat) {
  return table.players[seat].name.trim() || say(`seat_${seat}`);
}

/** @param {string} text */
function technical(text) {
  return html("details", {}, html("summary", {}, say("technical_details")), html("code", {}, text));
}
