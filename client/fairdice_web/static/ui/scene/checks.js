// What this device has checked, and the files to keep.

import { depthOf } from "../../core/scene/depth.js";
import { depthLists } from "../depth.js";
import { downloadButton, html, update } from "../dom.js";
import { witnessButton } from "../evidence.js";
import { say } from "../language.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */

export class Checks {
  #depth = html("div");
  #member;

  /** @param {Member} member */
  constructor(member) {
    this.#member = member;
    const { scene } = member;
    const { beacon, chain } = scene.settings;
    const journal = downloadButton(say("download_journal"), `${scene.id}.journal.json`, () => scene.journal.export());
    const terms = `${say("label_beacon")}: ${say(`beacon_${beacon}`)}${beacon === "none" ? "" : ` · ${chain}`}`;
    this.element = html(
      "div",
      {},
      html(
        "section",
        { class: "card" },
        html("h2", {}, say("files_title")),
        html("p", {}, say("record_explained")),
        html("p", { class: "row" }, recordButton(member), journal, witnessButton(member)),
        member.number !== null && html("p", { class: "note" }, say("scene_witness_explained")),
      ),
      html(
        "section",
        { class: "card" },
        html("h2", {}, say("checks")),
        html("p", { class: "note" }, terms),
        this.#depth,
        html("p", { class: "note" }, say("left_to_command"), " ", say("limit_page")),
      ),
    );
  }

  show() {
    const { scene, checker } = this.#member;
    const depth = depthOf(scene);
    if (checker.unvouched.size) depth.left.push("left_decisions");
    update(this.#depth, depth, () => depthLists(depth, "h3"));
  }
}

/** @param {Member} member */
export function recordButton(member) {
  return downloadButton(say("download_record"), `${member.scene.id}.record.json`, async () =>
    JSON.stringify(await member.signedRecord(), null, 1),
  );
}
