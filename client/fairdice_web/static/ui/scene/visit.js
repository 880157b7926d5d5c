// One visit to a scene: connects, shows whichever screen fits, and explains whatever goes wrong.

import { Finding } from "../../core/bytes.js";
import { isTicketed } from "../../core/ticket.js";
import { browserWitness } from "../../core/witness.js";
import { fill, html, update } from "../dom.js";
import { findingBox } from "../evidence.js";
import { say } from "../language.js";
import { problem } from "../problem.js";
import { rosette } from "../rosette.js";
import { shelve } from "../shelf.js";
import { showPlaceInAddress } from "../ticket-link.js";
import { SceneView } from "./view.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */
/** @typedef {(options: any) => Promise<Member>} WayIn */

export class Visit {
  /** @type {Member | undefined} */
  #member;
  /** @type {SceneView | undefined} */
  #view;
  #screen = html("div");
  #open = false;
  #ended = false;
  #shelvedAs = "";
  #id;
  #retry;

  /** @param {HTMLElement} main @param {string} id of the witness; empty for a spectator or a ticket
   * @param {(options?: object) => void} retry */
  constructor(main, id, retry) {
    this.#id = id;
    this.#retry = retry;
    fill(main, this.#screen);
    scrollTo(0, 0);
  }

  /** @param {WayIn} wayIn @param {import("../problem.js").Retry} [options] */
  async begin(wayIn, options = {}) {
    const witness = this.#id ? browserWitness(this.#id, options) : undefined;
    try {
      this.#member = await wayIn({ ...options, witness, keepTrying: true, onChange: () => this.#show() });
      if (this.#ended) return;
      this.#show();
      await this.#member.open();
      this.#open = true;
    } catch (error) {
      if (!this.#member) fill(this.#screen, problem(error, this.#retry, "scene"));
    }
    this.#show();
  }

  end() {
    this.#ended = true;
    this.#member?.close();
  }

  #show() {
    const member = this.#member;
    if (!member || this.#ended) return;
    const { failure, checker } = member;
    const isEntry = !this.#id && isTicketed(member);
    if (isEntry) showPlaceInAddress(member);
    if (failure) for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    if (failure instanceof Finding && failure.verdict !== "unreadable") {
      update(this.#screen, "caught", () => [this.#caught(member, failure)]);
    } else if (failure) {
      update(this.#screen, "problem", () => [problem(failure, this.#retry, "scene", isEntry)]);
    } else if (checker.table && (this.#open || this.#view || member.outage > 1000)) {
      // With the house away, the scene is shown from the witness alone.
      const view = (this.#view ??= new SceneView(member));
      update(this.#screen, "scene", () => [view.element]);
      view.show();
      this.#shelve(member);
    } else {
      const lost = member.outage > 1000 && html("p", { role: "alert" }, say("connection_lost"));
      update(this.#screen, ["waiting", Boolean(lost)], () => [
        html("div", { class: "card centred narrow" }, rosette(""), html("h1", {}, say("connecting")), lost),
      ]);
    }
  }

  /** @param {Member} member @param {Finding} finding */
  #caught(member, finding) {
    const { table } = member.checker;
    // A witness that was saved by the first release has no key, so no other device can know its decisions.
    const wasKeyless = member.entries[1]?.type !== "held";
    const perhapsMoved =
      finding.code === "forged_decision" &&
      wasKeyless &&
      html("p", {}, say("perhaps_moved"), " ", html("a", { href: `#watch=${table?.id}` }, say("only_watch")));
    const title = html("h1", {}, table?.title ?? say("nav_scene"));
    return html("div", { class: "narrow" }, title, findingBox(member, finding), perhapsMoved);
  }

  /** @param {Member} member */
  #shelve({ scene, number, options }) {
    const { id: tableId, title, closed, now } = scene;
    const removed = Boolean(scene.members[number ?? -1]?.removed);
    if (number === null || this.#shelvedAs === `${[closed, removed]}`) return;
    shelve(
      { id: String(options.witness?.name), tableId, name: title, seat: number, closed, removed, at: now },
      "scene",
    );
    this.#shelvedAs = `${[closed, removed]}`;
  }
}
