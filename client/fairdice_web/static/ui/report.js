// A verifier's report: the verdict, what stands beside it, and the checks.

import { checkItem, depthLists } from "./depth.js";
import { html } from "./dom.js";
import { findingSentence } from "./finding.js";
import { explain, has, nameOr, say } from "./language.js";
import { playerName } from "./story.js";

/** @typedef {import("../core/verify.js").Report} Report */
/** @typedef {import("../core/table.js").Table} Table */

/** @param {Report} report @param {string} name the file's */
export function verdictCard(report, name) {
  const { verdict, finding, table, withheld, unproved, passed, left, signed, witnessed } = report;
  const count = report.games.reduce((sum, game) => sum + game.rolls.length, 0);
  const sentences = [
    finding ? reason(finding, name, signed || witnessed) : shown(report, count),
    signed !== undefined && !witnessed && say(signed ? "fault_signed" : "fault_unsigned"),
    passed.includes("check_seen_code") && say("seal_code_matches"),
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
    caveats.length > 0 &&
      html(
        "details",
        { open: !table },
        html("summary", {}, say(table ? "record_cannot_show" : "proof_cannot_show")),
        html("ul", {}, ...caveats),
      ),
    finding &&
      technical(
        finding.code,
        sentences[0] === explain(finding, name) || finding.verdict !== "invalid" ? "" : explain(finding, name),
      ),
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
  if (String(finding?.facts.cause).startsWith("link_")) return say("link_failed");
  if (finding) return say(finding.code === "left_to_command" ? "checked_in_part" : `verdict_${verdict}`);
  if (!count) return say("no_rolls_to_check");
  return say(table ? "every_roll_checked" : "these_rolls_checked", { count });
}

/** @param {Report} report @param {number} count of rolls */
function shown({ passed }, count) {
  const plays = passed.includes("check_plays") && say("shown_plays_legal");
  const witness = passed.includes("check_witness") && say("shown_as_witnessed");
  return [say(count ? "shown_rolls_follow" : "shown_no_rolls", { count }), plays, witness].filter(Boolean).join(" ");
}

/** The server is blamed only for what it signed or a device saw it do. Anyone can edit a file.
 * @param {import("../core/bytes.js").Finding} finding @param {string} name @param {boolean} [isHouses] */
function reason(finding, name, isHouses) {
  const { code, facts, verdict } = finding;
  if (code.startsWith("no_")) return `${say(`problem_${code}`)}. ${say(`problem_${code}_next`)}`;
  if (verdict !== "invalid" || !("game" in facts || "rollNumber" in facts)) return explain(finding, name);
  if (isHouses) return findingSentence(finding, name);
  const place = say(!facts.game ? "place_roll_alone" : facts.rollNumber ? "place_roll" : "place_game", facts);
  const player = "player" in facts && nameOr(String(facts.playerName), Number(facts.player));
  const keys = [...(player ? [`in_file_${code}_${facts.action}`, `in_file_${code}_by`] : []), `in_file_${code}`];
  return say(keys.find(has) ?? "in_file_other", { place, player });
}

/** The winner is the one that the signed ending names, whoever led until then. @param {Table} table */
function forfeit(table) {
  const { charged, closed, finished } = table;
  if (!finished || charged === undefined) return undefined;
  return say(`forfeit_win_${closed?.reason}`, {
    seat: playerName(table, charged),
    winner: playerName(table, 1 - charged),
  });
}

/** @param {string} code @param {string} [account] */
function technical(code, account) {
  const text = html("p", {}, html("code", {}, code), account && ` ${account}`);
  return html("details", {}, html("summary", {}, say("technical_details")), text);
}
