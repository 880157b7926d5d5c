// A scene on screen, for its game master, a player or a spectator.

import { depthOf } from "../../core/scene/depth.js";
import { MASTER } from "../../core/scene/state.js";
import { connectionNotice } from "../connection.js";
import { depthLists } from "../depth.js";
import { downloadButton, fill, html, update } from "../dom.js";
import { findingBox, witnessButton } from "../evidence.js";
import { explain, say } from "../language.js";
import { copyBox } from "../sharing.js";
import { Actions } from "./actions.js";
import { isolated, memberName } from "./names.js";
import { RollLists } from "./rolls.js";
import { RoundList } from "./rounds.js";

export class SceneView {
  #status = html("div");
  #silence = html("div");
  #connection = html("p", { class: "offline", role: "alert" });
  #members = html("ul", { class: "entries", "data-list": "members" });
  #depth = html("div");
  #invitation = html("div");
  #member;
  #parts;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
    const { scene, number, checker } = member;
    const actions = new Actions(member);
    this.#parts = [actions, new RoundList(member), new RollLists(member, actions)];
    const role = say(number === null ? "watching" : number === MASTER ? "master" : "player");
    const { name, beacon, chain } = scene.settings;
    const terms = [role, `${say("label_beacon")}: ${say(`beacon_${beacon}`)}`, beacon !== "none" && chain];
    const card = (/** @type {string} */ title, /** @type {import("../dom.js").Child[]} */ ...children) =>
      html("section", { class: "card" }, html("h2", {}, say(title)), ...children);
    const watchLink = `${checker.intended.address}/scene#watch=${scene.id}`;
    const downloads = html(
      "p",
      { class: "row" },
      downloadButton(say("download_record"), `${scene.id}.record.json`, async () =>
        JSON.stringify(await member.signedRecord(), null, 1),
      ),
      downloadButton(say("download_journal"), `${scene.id}.journal.json`, () => scene.journal.export()),
      witnessButton(member),
    );
    this.element = html(
      "div",
      { class: "scene" },
      html(
        "div",
        { class: "heading" },
        html("h1", {}, name),
        html("p", { class: "note" }, terms.filter(Boolean).join(" · ")),
        this.#connection,
        this.#silence,
        this.#status,
      ),
      html("div", {}, ...this.#parts.map((part) => part.element)),
      html(
        "div",
        {},
        card(
          "members",
          this.#members,
          this.#invitation,
          html("h3", {}, say("share_watch")),
          copyBox(watchLink, say("share_watch")),
        ),
        card(
          "checks",
          this.#depth,
          html("p", { class: "note" }, say("left_to_command"), " ", say("limit_page")),
          downloads,
        ),
      ),
    );
    if (checker.intended.opening.type === "found")
      member
        .invitation()
        .then((link) =>
          fill(this.#invitation, html("h3", {}, say("invite_players")), copyBox(link, say("invitation"))),
        );
  }

  show() {
    const member = this.#member;
    const { scene, presence, connected, silence } = member;
    const notice = connectionNotice(member);
    update(this.#connection, notice, () => [notice]);
    update(this.#silence, Boolean(silence), () => [silence && !scene.closed && findingBox(member, silence)]);
    if (scene.owed.length) return; // The rest of this step is on its way.
    this.#invitation.hidden = scene.closed;
    update(this.#status, scene.closed, () => this.#notices());
    const live = connected && !scene.closed;
    update(this.#members, [scene.members.length, live && presence], () =>
      scene.members.map(({ seat, name }) => {
        const marks = [seat === MASTER && name.trim() && say("master"), seat === member.number && say("you")].filter(
          Boolean,
        );
        return html(
          "li",
          {},
          html("div", {}, html("strong", {}, isolated(memberName(scene, seat))), html("small", {}, marks.join(" · "))),
          live && html("span", { class: presence[seat] ? "note" : "away" }, say(presence[seat] ? "present" : "away")),
        );
      }),
    );
    const depth = depthOf(scene);
    update(this.#depth, depth, () => depthLists(depth, "h3"));
    for (const part of this.#parts) part.show();
  }

  #notices() {
    const { scene, checker } = this.#member;
    if (!scene.closed)
      return [scene.foreignKey && html("p", { class: "flag", "data-flag": "foreign_key" }, say("foreign_key"))];
    const gap = checker.gap();
    return [
      html(
        "div",
        { class: gap ? "verdict incomplete" : "verdict", role: "status", "data-closed": gap?.code ?? "" },
        html("h2", {}, say("scene_has_closed")),
        html("p", {}, gap && explain(gap)),
        html("p", {}, say("left_to_command")),
      ),
    ];
  }
}
