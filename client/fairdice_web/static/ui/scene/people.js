// The members of a scene, the links that bring in more, and the end.

import { MASTER } from "../../core/scene/state.js";
import { field, fill, html, update } from "../dom.js";
import { openDialog } from "../frame.js";
import { preference, say } from "../language.js";
import { copyBox } from "../sharing.js";
import { actionButton, choice, formDialog, tick } from "./form.js";
import { memberName, memberTag, playersOf } from "./names.js";
import { offerToClose } from "./revealing.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */

export class People {
  #list = html("ul", { class: "entries", "data-list": "members" });
  #door = html("div");
  #inviting;
  #ending;
  #member;

  /** @param {Member} member */
  constructor(member) {
    this.#member = member;
    const { scene, number, checker } = member;
    const card = (/** @type {string} */ title, /** @type {import("../dom.js").Child[]} */ ...children) =>
      html("section", { class: "card" }, html("h2", {}, say(title)), ...children);
    const isGuest = checker.intended.opening.type !== "enter";
    const moving = actionButton(say("move_seat"), () => this.#offerToMove(), { "data-action": "move" });
    this.#inviting = card("invite_players", invitationBox(member), this.#door);
    this.#ending = card(
      "end_title",
      html("p", { class: "note" }, say("end_explained")),
      actionButton(say("close_scene"), () => offerToClose(member), { "data-action": "close" }),
    );
    this.element = html(
      "div",
      {},
      card("members", this.#list, member.hasLinks && moving),
      number === MASTER && member.hasLinks && this.#inviting,
      isGuest &&
        card("share_watch", copyBox(`${checker.intended.address}/scene#watch=${scene.id}`, say("share_watch"))),
      number === MASTER && this.#ending,
    );
  }

  show() {
    const member = this.#member;
    const { scene, presence, connected } = member;
    const { members, closed, admits } = scene;
    this.#inviting.hidden = this.#ending.hidden = closed;
    const live = connected && !closed && presence;
    update(this.#list, [members, live, closed], () =>
      members.filter(({ removed }) => !removed).map(({ seat }) => this.#row(seat, live)),
    );
    const toggle = () =>
      actionButton(say(admits ? "stop_admitting" : "admit_again"), () => member.admit(!admits), {
        "data-action": "admit",
      });
    update(this.#door, admits, () => [!admits && html("p", { class: "flag" }, say("feed_not_admitting")), toggle()]);
  }

  /** @param {number} seat @param {boolean[] | false} presence */
  #row(seat, presence) {
    const { scene, number } = this.#member;
    const state = seat === number ? say("you") : presence && say(presence[seat] ? "present" : "away");
    const mayChange = !scene.closed && (number === MASTER || number === seat);
    return html(
      "li",
      { "data-member": seat },
      html("div", {}, memberTag(scene, seat), html("small", {}, state)),
      mayChange && actionButton(say("rename"), () => this.#offerToRename(seat), { "data-action": "rename" }),
      mayChange &&
        seat !== number &&
        actionButton(say("remove_or_replace"), () => this.#offerToRemove(seat), { "data-action": "remove" }),
    );
  }

  /** @param {number} seat */
  #offerToRename(seat) {
    const member = this.#member;
    const rename = async (/** @type {Record<string, string>} */ { name }) => {
      await member.rename(name, seat);
      if (seat === member.number) preference("name", name);
    };
    const input = field(say("label_sheet_name"), {
      name: "name",
      maxlength: 40,
      required: true,
      value: member.scene.members[seat].name,
    });
    formDialog(say("rename"), say("save"), rename, input);
  }

  /** @param {number} seat */
  #offerToRemove(seat) {
    const member = this.#member;
    const { scene } = member;
    const others = playersOf(scene).filter((one) => one.seat !== seat);
    const heirs = [
      ["", say("heir_none")],
      ...others.map((one) => [`${one.seat}`, say("heir_is", { who: memberName(scene, one.seat) })]),
    ];
    const remove = async (/** @type {Record<string, string>} */ { heir, shut }) => {
      if (shut) await member.admit(false);
      await member.remove(seat, heir ? Number(heir) : null);
    };
    formDialog(
      memberName(scene, seat),
      say("remove_seat"),
      remove,
      html("p", {}, say("remove_explained")),
      choice(say("label_heir"), "heir", heirs),
      scene.admits && member.hasLinks && tick(say("stop_admitting"), { name: "shut" }),
    );
  }

  async #offerToMove() {
    const link = copyBox(await this.#member.seatLink(), say("seat_link"));
    openDialog(
      say("move_seat"),
      html("p", {}, say("move_explained")),
      link,
      html("p", { class: "flag" }, say("move_warning")),
    );
  }
}

/** Empty for all but the game master who founded the scene. @param {Member} member */
export function invitationBox(member) {
  const box = html("div");
  if (member.number === MASTER && member.hasLinks)
    member.invitation().then((link) => fill(box, copyBox(link, say("invitation"))));
  return box;
}
