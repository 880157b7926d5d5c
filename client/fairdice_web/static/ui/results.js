// What /verify shows of the files that it has checked: the verdicts, the replays, and the dice of them all.

import { worstFirst } from "../core/verify-files.js";
import { diceFigures } from "./dice-figures.js";
import { fill, html } from "./dom.js";
import { say } from "./language.js";
import { showReplay } from "./replay.js";
import { checksCard, verdictCard } from "./report.js";
import { rollList } from "./roll-list.js";

/** @typedef {import("../core/verify-files.js").Checked & {place?: object}} Checked `place` is where its replay stands. */

/** @param {Checked[]} checked @param {number} [seat] the one to show at the bottom of a board */
export function results(checked, seat) {
  const sound = checked.filter(({ report }) => ["verified", "incomplete"].includes(report.verdict));
  const figures = diceFigures(sound.flatMap(({ report }) => report.games));
  const leftOut = sound.length < checked.length && html("p", { class: "note" }, say("unchecked_left_out"));
  return [
    ...(checked.length === 1 ? cardsOf(checked[0], seat) : [summary(checked), ...worstFirst(checked).map(foldedFile)]),
    figures && html("div", { class: "card" }, html("h2", {}, say("dice_in_files")), figures, leftOut),
  ];
}

/** @param {Checked} checked @param {number} [seat] */
function cardsOf(checked, seat) {
  const { name, report } = checked;
  const { verdict, table, games, finding } = report;
  const replay = html("div");
  if (table) showReplay(replay, table, { seat, place: (checked.place ??= {}) });
  else if (games[0]?.rolls.length) {
    const falseRoll = finding?.code === "dice_mismatch" ? Number(finding.facts.roll) : undefined;
    fill(replay, html("div", { class: "card" }, html("h2", {}, say("rolls_title")), rollList(games[0], falseRoll)));
  }
  return [verdictCard(report, name), replay, verdict !== "unreadable" && checksCard(report)];
}

/** @param {Checked[]} checked */
function summary(checked) {
  const byVerdict = Map.groupBy(worstFirst(checked), ({ report }) => report.verdict);
  const counts = [...byVerdict].map(([verdict, some]) => say(`files_${verdict}`, { count: some.length }));
  const [worst] = byVerdict.keys();
  const title = say(worst === "verified" ? "all_files_checked" : "files_counted", { count: checked.length });
  return html(
    "div",
    { class: `verdict ${worst}` },
    html("h2", {}, title),
    worst !== "verified" && html("p", {}, counts.join(" ")),
  );
}

/** Its cards are made when it is first opened. The first file that has a fault is open. @param {Checked} checked @param {number} at */
function foldedFile(checked, at) {
  const { name, report } = checked;
  const body = html("div");
  const open = () => body.hasChildNodes() || fill(body, ...cardsOf(checked));
  const isOpen = at === 0 && report.verdict !== "verified";
  if (isOpen) open();
  const title = html("summary", {}, html("strong", {}, say(`file_${report.verdict}`)), " ", html("bdi", {}, name));
  return html(
    "details",
    { class: "file", "data-file-verdict": report.verdict, open: isOpen, ontoggle: open },
    title,
    body,
  );
}
