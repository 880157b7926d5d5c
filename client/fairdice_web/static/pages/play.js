// The lobby and the tables. The fragment says which: #seat=…, #watch=…, an invitation, or nothing.

import { randomHex, requireCrypto, sha256 } from "../core/bytes.js";
import { create, join, match, rematch, resume, watch } from "../core/entrance.js";
import { readInvitation } from "../core/invitation.js";
import { button, fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { preference, say } from "../ui/language.js";
import { lobby, nameField } from "../ui/lobby.js";
import { problem } from "../ui/problem.js";
import { shelved } from "../ui/shelf.js";
import { TableScreen } from "../ui/table-screen.js";
import { clockFace, describe, playerName } from "../ui/story.js";

const ADDRESS = new URL(".", location.href).href;

/** @type {HTMLElement} */
let main;
/** @type {TableScreen | undefined} */
let screen;

/** @param {string} id @param {import("../ui/table-screen.js").WayIn} wayIn @param {object} [options] */
function sit(id, wayIn, options) {
  screen?.end();
  const retry = (/** @type {object | undefined} */ again) => sit(id, wayIn, again);
  screen = new TableScreen(main, id, { retry, rematch: playAgain });
  screen.begin((given) => wayIn({ ...given, name: preference("name") ?? "" }), options);
}

/** @param {import("../ui/table-screen.js").WayIn} wayIn */
function sitAtNewTable(wayIn) {
  const id = randomHex(8);
  history.pushState(null, "", `#seat=${id}`);
  sit(id, wayIn);
}

/** @param {string} opponent @param {object} settings */
function start(opponent, settings) {
  const computer = opponent === "computer";
  sitAtNewTable((options) => (opponent === "anyone" ? match : create)(ADDRESS, settings, { ...options, computer }));
}

/** @param {import("../core/seat.js").Seat} seat */
function playAgain(seat) {
  if (seat.checker.intended.opening.computer) start("computer", seat.table.settings);
  else sitAtNewTable((options) => rematch(seat, options));
}

/** Shows what an invitation is to before it is used. @param {string} link @param {object} [trust] */
async function considerInvitation(link, trust) {
  const id = (await sha256(readInvitation(link).secret)).slice(0, 16);
  const accept = () => {
    history.replaceState(null, "", `#seat=${id}`);
    sit(id, (options) => join(link, options));
  };
  if (shelved().some((summary) => summary.id === id)) return accept();
  const spectator = await watch(link, undefined, trust);
  const { table } = await spectator.open().finally(() => spectator.close());
  if (link !== location.href) return;
  const watchInstead = html("p", { class: "centred" }, html("a", { href: `#watch=${table.id}` }, say("watch_instead")));
  if (table.players.length === 2) return fill(main, problem({ code: "invitation_used" }), watchInstead);
  if (table.closed) return fill(main, problem({ code: "table_closed" }));
  const own = shelved().find((summary) => summary.tableId === table.id);
  const { timing } = table.settings;
  const clock = say("clock_terms", { delay: clockFace(timing.delayMs), reserve: clockFace(timing.reserveMs) });
  const card = html(
    "div",
    { class: "card centred narrow" },
    html("h1", {}, say("invited_by", { name: playerName(table, 0) })),
    html("p", {}, describe(table.settings), html("br"), clock),
    html(
      "details",
      {},
      html("summary", {}, say("all_settings")),
      html("pre", {}, JSON.stringify(table.settings, null, 1)),
    ),
    own && html("p", {}, say("own_invitation"), " ", html("a", { href: `#seat=${own.id}` }, say("to_your_seat"))),
    nameField(),
    button(say("join"), accept, { class: "primary wide", "data-action": "join" }),
  );
  fill(main, card);
}

/** @param {object} [options] */
async function route(options) {
  screen?.end();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const place = new URLSearchParams(location.hash.slice(1));
  const [seat, tableId] = [place.get("seat"), place.get("watch")];
  try {
    await requireCrypto();
    if (seat) sit(seat, resume);
    else if (tableId) sit("", (given) => watch(ADDRESS, tableId, given));
    else if (place.has("table")) await considerInvitation(location.href, options);
    else lobby(main, start);
  } catch (error) {
    fill(main, problem(error, route));
  }
}

addEventListener("hashchange", () => route());
addEventListener("keydown", () => (document.documentElement.dataset.input = "keyboard"));
addEventListener("pointerdown", () => (document.documentElement.dataset.input = "pointer"));
frame((element) => {
  main = element;
  route();
});
