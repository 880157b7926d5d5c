// The lobby and the tables. The fragment says which: #seat=…, #watch=…, an invitation, or nothing.
// A rematch adds &after=…, the seat that it follows.

import { randomHex, requireCrypto, sha256 } from "../core/bytes.js";
import { create, join, match, rematch, resume, watch } from "../core/entrance.js";
import { readInvitation } from "../core/invitation.js";
import { fill } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { InvitationScreen } from "../ui/invitation-screen.js";
import { preference } from "../ui/language.js";
import { lobby } from "../ui/lobby.js";
import { MatchList } from "../ui/match-list.js";
import { problem } from "../ui/problem.js";
import { shelved } from "../ui/shelf.js";
import { TableScreen } from "../ui/table-screen.js";

const ADDRESS = new URL(".", location.href).href;
/** No other tab is playing a seat that is new. Asking for its lock can time out on a busy device, and taking it cannot. */
const NEW_SEAT = { takeOver: true };

/** @type {HTMLElement} */
let main;
/** @type {{end: () => void} | undefined} What is on show, and has connections to close. */
let current;

function fragment() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {string} id @param {import("../ui/table-screen.js").WayIn} wayIn @param {object} [options] */
function sit(id, wayIn, options) {
  current?.end();
  const retry = (/** @type {object | undefined} */ again) => sit(id, wayIn, again);
  const screen = (current = new TableScreen(main, id, { retry, rematch: (seat) => playAgain(seat, id) }));
  screen.begin((given) => wayIn({ ...given, name: preference("name") ?? "" }), options);
  const after = fragment().get("after");
  if (after) screen.stayAt(after);
}

/** @param {import("../ui/table-screen.js").WayIn} wayIn @param {string} [after] */
function sitAtNewTable(wayIn, after) {
  const seat = randomHex(8);
  history.pushState(null, "", `#${new URLSearchParams({ seat, ...(after && { after }) })}`);
  sit(seat, wayIn, NEW_SEAT);
}

/** @param {string} opponent @param {object} settings */
function start(opponent, settings) {
  const computer = opponent === "computer";
  sitAtNewTable((options) =>
    (opponent === "anyone" ? match : create)(ADDRESS, settings, { ...options, computer, whenPresent: !computer }),
  );
}

/** @param {import("../core/seat.js").Seat} seat @param {string} id of its witness */
function playAgain(seat, id) {
  if (seat.checker.intended.opening.computer) start("computer", seat.table.settings);
  else sitAtNewTable((options) => rematch(seat, options), id);
}

/** Shows what an invitation is to before it is used. @param {string} link @param {object} [trust] */
async function considerInvitation(link, trust) {
  const id = (await sha256(readInvitation(link).secret)).slice(0, 16);
  const isTaken = () => shelved().some((summary) => summary.id === id);
  const accept = () => {
    history.replaceState(null, "", `#seat=${id}`);
    sit(id, (options) => join(link, options), isTaken() ? undefined : NEW_SEAT);
  };
  if (isTaken()) return accept();
  if (link !== location.href) return;
  current?.end();
  const screen = (current = new InvitationScreen(main, { accept, retry: route }));
  await screen.begin(link, trust);
}

function showLobby() {
  current?.end();
  const matches = (current = new MatchList(ADDRESS));
  lobby(main, matches, start);
}

/** @param {object} [options] */
async function route(options) {
  current?.end();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const place = fragment();
  const [seat, tableId] = [place.get("seat"), place.get("watch")];
  try {
    await requireCrypto();
    if (seat) sit(seat, resume);
    else if (tableId) sit("", (given) => watch(ADDRESS, tableId, given));
    else if (place.has("table")) await considerInvitation(location.href, options);
    else showLobby();
  } catch (error) {
    fill(main, problem(error, route));
  }
}

addEventListener("hashchange", () => route());
frame((element) => {
  main = element;
  return route();
});
