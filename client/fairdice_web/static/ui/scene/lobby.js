// Before a scene: found one, join one, watch one or go back to one.

import { sceneIdIn } from "../../core/scene/entrance.js";
import { MASTER } from "../../core/scene/state.js";
import { CHAINS } from "../../core/tabletop/drand.js";
import { button, field, fill, html } from "../dom.js";
import { language, say } from "../language.js";
import { admitsGuests, nameField, ticketsOnly } from "../lobby.js";
import { rosette } from "../rosette.js";
import { discard, shelvedScenes } from "../shelf.js";
import { form } from "./form.js";
import { inline } from "./names.js";

/** @param {(settings: {title: string, beacon: string, chain: string}) => void} found */
export function sceneLobby(found) {
  const policy = (/** @type {string} */ value) =>
    html(
      "label",
      {},
      html("input", { type: "radio", name: "beacon", value, checked: value === "required" }),
      html("strong", {}, say(`beacon_${value}`)),
      html("small", {}, say(`beacon_${value}_hint`)),
    );
  const chains = Object.entries(CHAINS).map(([value, { period }]) =>
    html("option", { value }, say("chain_option", { chain: value, period })),
  );
  const founding = form(
    { class: "card stack" },
    ({ scene, beacon, chain }) => found({ title: scene, beacon, chain }),
    html("h2", {}, say("found_title")),
    html(
      "div",
      { class: "fields" },
      field(say("label_scene"), { name: "scene", required: true, maxlength: 128, placeholder: say("scene_example") }),
      nameField(),
    ),
    html(
      "details",
      {},
      html("summary", {}, say("beacon_options")),
      html(
        "fieldset",
        { class: "choices" },
        html("legend", {}, say("label_beacon")),
        ...["required", "best-effort", "none"].map(policy),
      ),
      html("label", {}, say("label_chain"), html("select", { name: "chain" }, ...chains)),
    ),
    html("button", { class: "primary wide", "data-action": "found" }, say("found")),
  );
  const watching = form(
    { class: "card stack" },
    ({ id }) => (location.hash = `${new URLSearchParams({ watch: sceneIdIn(id) })}`),
    html("h2", {}, say("watch_title")),
    field(say("scene_id"), { name: "id", required: true, spellcheck: "false" }),
    html("button", { "data-action": "watch" }, say("watch")),
  );
  const pitch = html("div", {}, html("h1", {}, say("scene_headline")), html("p", {}, say("scene_pitch")));
  const own = shelvedScenes().map(entry);
  return html(
    "div",
    { class: "narrow" },
    html("div", { class: "hero" }, rosette("d14b72e8a3095fc6217be940"), pitch),
    own.length > 0 &&
      html("section", { class: "card" }, html("h2", {}, say("your_scenes")), html("ul", { class: "shelf" }, ...own)),
    ...(admitsGuests() ? [founding, watching] : [ticketsOnly()]),
  );
}

/** @param {string} sceneId @param {Promise<import("../../core/scene/state.js").Scene>} preview @param {() => void} accept */
export function invitationCard(sceneId, preview, accept) {
  const heading = html("div", { "aria-live": "polite" }, html("h1", {}, say("invited_to_scene")));
  const joining = html(
    "div",
    {},
    nameField(),
    html("button", { class: "primary wide", "data-action": "join" }, say("join")),
  );
  const describe = (/** @type {Awaited<typeof preview>} */ { title, members, closed, admits }) => {
    const name = members[MASTER].name.trim();
    joining.hidden = closed || !admits;
    fill(
      heading,
      html("h1", { dir: "auto" }, title),
      html("p", {}, name ? say("invited_by_master", { name: inline(name) }) : say("invited_to_scene")),
      joining.hidden && html("p", { class: "flag" }, say(closed ? "scene_has_closed" : "feed_not_admitting")),
    );
  };
  preview.then(describe, () => {}); // Joining meets the same trouble, and explains it.
  const watching = html("p", {}, html("a", { href: `#watch=${sceneId}` }, say("only_watch")));
  return form({ class: "card centred narrow" }, accept, heading, joining, watching);
}

/** @param {import("../shelf.js").SceneSummary} summary */
function entry({ id, name, seat, closed, at }) {
  const facts = [
    say(seat ? "player" : "master"),
    new Date(at).toLocaleDateString(language()),
    say(closed ? "scene_closed" : "scene_open"),
  ];
  const remove = () =>
    confirm(say("forget_scene_question")) &&
    discard(id, "scene").then(() => (item.matches(":only-child") ? item.closest("section") : item)?.remove());
  const link = html("a", { href: `#seat=${id}` }, html("strong", {}, name), html("small", {}, facts.join(" · ")));
  /** @type {HTMLElement} */
  const item = html("li", {}, link, button(say("forget"), remove));
  return item;
}
