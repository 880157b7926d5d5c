// A scene on screen, for its game master, a player or a spectator. A phone shows one of its tabs at a time; a wide
// screen keeps the table beside the others.

import { MASTER } from "../../core/scene/state.js";
import { connectionNotice } from "../connection.js";
import { button, html, update } from "../dom.js";
import { findingBox } from "../evidence.js";
import { explain, say } from "../language.js";
import { Checks, recordButton } from "./checks.js";
import { Dock } from "./dock.js";
import { Feed } from "./feed.js";
import { Party } from "./party.js";
import { People, invitationBox } from "./people.js";
import { RoundPanel } from "./round-panel.js";

const TICK_MS = 1000; // For the countdown to a beacon.

export class SceneView {
  #foot = html("div");
  #silence = html("div");
  #connection = html("p", { class: "offline", role: "alert" });
  #tabs;
  #member;
  #parts;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
    const feed = new Feed(member, html("div", {}, this.#foot, this.#silence));
    const dock = new Dock(member, () => this.#open("round"));
    const round = new RoundPanel(member, () => this.#open("table"));
    const [party, people, checks] = [new Party(member), new People(member), new Checks(member)];
    this.#parts = [feed, dock, round, party, people, checks];
    const panels = Object.entries({ table: [feed, dock], round: [round, party], people: [people], checks: [checks] });
    this.#tabs = panels.map(([name]) => button(say(`tab_${name}`), () => this.#open(name), { "data-tab": name }));
    this.element = html(
      "div",
      { class: "scene" },
      this.#connection,
      html("h1", { dir: "auto" }, member.scene.title),
      html("div", { class: "scene-tabs" }, ...this.#tabs),
      ...panels.map(([name, parts]) =>
        html("div", { "data-panel": name, tabindex: name !== "table" && 0 }, ...parts.map((part) => part.element)),
      ),
    );
    this.#open("table");
    const ticking = setInterval(() => {
      if (member.failure) clearInterval(ticking);
      else if (member.scene.roundInFlight?.seal === "") this.show();
    }, TICK_MS);
  }

  show() {
    const member = this.#member;
    const { scene, number, silence } = member;
    const notice = connectionNotice(member);
    update(this.#connection, notice, () => [notice]);
    update(this.#silence, Boolean(silence), () => [silence && !scene.closed && findingBox(member, silence)]);
    if (scene.owed.length) return; // The rest of this step is on its way.
    const isAlone = number === MASTER && member.hasLinks && scene.members.length === 1;
    const isRemoved = Boolean(scene.members[number ?? -1]?.removed);
    update(this.#foot, [scene.closed, isAlone, isRemoved], () =>
      scene.closed
        ? [this.#verdict()]
        : [
            isRemoved && html("p", { class: "flag", "data-flag": "removed" }, say("you_were_removed")),
            isAlone && html("section", { class: "card" }, html("h2", {}, say("invite_players")), invitationBox(member)),
          ],
    );
    for (const part of this.#parts) part.show();
  }

  /** @param {string} name */
  #open(name) {
    this.element.dataset.open = name;
    for (const tab of this.#tabs) tab.ariaPressed = `${tab.dataset.tab === name}`;
  }

  #verdict() {
    const gap = this.#member.checker.gap();
    this.#open("table");
    return html(
      "div",
      { class: gap ? "verdict incomplete" : "verdict", role: "status", "data-closed": gap?.code ?? "" },
      html("h2", {}, say("scene_has_closed")),
      html("p", {}, gap && explain(gap)),
      html("p", {}, say("left_to_command")),
      html("p", {}, recordButton(this.#member)),
    );
  }
}
