// What a table or a scene leaves on this device, and what to do with it when a check has failed.

import { Finding } from "../core/bytes.js";
import { downloadButton, html } from "./dom.js";
import { findingSentence } from "./finding.js";
import { explain, say } from "./language.js";

/** @typedef {import("../core/follower.js").Follower<import("../core/witnessing.js").LogChecker<any>>} AnyFollower */

/** @param {AnyFollower} client @param {Finding} finding */
export function findingBox(client, finding) {
  const files = html("p", { class: "row" }, recordButton(client, "evidence"), witnessButton(client));
  const [sentence, account] = [findingSentence(finding), explain(finding)];
  const technical = html("p", {}, html("code", {}, finding.code), account !== sentence && ` ${account}`);
  const details = [
    html("p", { class: "finding" }, sentence),
    html("p", {}, say(`advice_${finding.verdict}`)),
    files,
    html("details", {}, html("summary", {}, say("technical_details")), technical),
  ];
  const attributes = { class: "verdict", role: "alert", "data-verdict": finding.verdict, "data-code": finding.code };
  return html("div", attributes, html("h2", {}, say(`caught_${finding.verdict}`)), ...details);
}

/** @param {AnyFollower} client @param {"record" | "evidence"} kind */
export function recordButton({ checker, failure, silence }, kind) {
  const accusation = failure instanceof Finding ? failure.code : silence?.code;
  const name = `${checker.welcome?.tableId}.${kind}.json`;
  return downloadButton(say(`download_${kind}`), name, () =>
    JSON.stringify({ ...checker.record(), accusation }, null, 1),
  );
}

/** @param {AnyFollower} client */
export function witnessButton({ checker, entries }) {
  const lines = () => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  return checker.seat !== null && downloadButton(say("download_witness"), `${checker.welcome?.tableId}.witness`, lines);
}
