// The lobby and the tables. The fragment says which: #seat=…, #watch=…, #ticket=…, an invitation, or nothing.
// A rematch adds &after=…, the seat that it follows.

import { FairdiceBoard } from "../board.js";
import { randomHex, requireCrypto, sha256 } from "../core/bytes.js";
import { create, join, match, rematch, resume, watch } from "../core/entrance.js";
import { readInvitation } from "../core/invitation.js";
import { readTicket } from "../core/ticket.js";
import { browserWitness } from "../core/witness.js";
import { fill } from "../ui/dom.js";
import { findingOf } from "../ui/fairness.js";
import { frame } from "../ui/frame.js";
import { InvitationScreen } from "../ui/invitation-screen.js";
import { preference } from "../ui/language.js";
import { lobby } from "../ui/lobby.js";
import { MatchList } from "../ui/match-list.js";
import { showTurnInTitle } from "../ui/match/title.js";
import { problem } from "../ui/problem.js";
import { discard, shelve, shelved, summaryOf } from "../ui/shelf.js";
import { showPlaceInAddress, takeTicket } from "../ui/ticket-link.js";

const ADDRESS = new URL(".", location.href).href;

/** @type {HTMLElement} */
let main;
/** @type {{end: () => void} | undefined} What is on show, and has connections to close. */
let current;

function fragment() {
  return new URLSearchParams(location.hash.slice(1));
}

/** A board that keeps the tab's title and this device's list of matches up to date. */
function showBoard() {
  current?.end();
  const board = new FairdiceBoard();
  current = { end: () => (board.remove(), showTurnInTitle(false)) };
  let onShelf = "";
  board.addEventListener("fairdice-turn", (event) => showTurnInTitle(/** @type {CustomEvent} */ (event).detail.yours));
  board.addEventListener("fairdice-change", () => {
    const { client } = board;
    if (client && board.ticket) showPlaceInAddress(client);
    const summary = client && summaryFor(client);
    const state = JSON.stringify({ ...summary, at: 0 });
    if (summary && onShelf !== state) shelve(summary);
    onShelf = state;
  });
  fill(main, board);
  scrollTo(0, 0);
  return board;
}

/** Undefined for a spectator, and for a seat that could not be reached. @param {import("../core/spectator.js").Spectator} client */
function summaryFor(client) {
  const { checker, failure, closed, options } = client;
  const [id, finding] = [options.witness?.name, findingOf(client)];
  if (!id || !checker.table || (failure && (failure !== finding || finding.verdict === "unreadable"))) return undefined;
  const verdict = finding?.verdict ?? (closed ? "verified" : undefined);
  return { ...summaryOf(id, checker.table, checker.seat ?? 0), verdict, closed: closed || verdict === "invalid" };
}

/** @param {string} id of the witness; empty for a spectator @param {import("../ui/table-screen.js").WayIn} wayIn */
function sit(id, wayIn) {
  showBoard().showGuest({
    wayIn: ({ takeOver, ...given }) =>
      wayIn({ ...given, witness: id ? browserWitness(id, { takeOver }) : undefined, name: preference("name") ?? "" }),
    after: fragment().get("after") ?? undefined,
    rematch: (seat) => playAgain(seat, id),
    async cancel(forget) {
      if (forget && id) await discard(id);
      location.replace("#");
    },
  });
}

/** @param {string} ticket */
async function enterWith(ticket) {
  if ((await readTicket(ticket)).scene) location.replace(`scene#${new URLSearchParams({ ticket })}`);
  else Object.assign(showBoard(), { house: ADDRESS, ticket });
}

/** @param {import("../ui/table-screen.js").WayIn} wayIn @param {string} [after] */
function sitAtNewTable(wayIn, after) {
  const seat = randomHex(8);
  history.pushState(null, "", `#${new URLSearchParams({ seat, ...(after && { after }) })}`);
  sit(seat, wayIn);
}

/** @param {string} opponent @param {object} settings @param {string} [level] */
function start(opponent, settings, level) {
  const computer = opponent === "computer";
  sitAtNewTable((options) =>
    (opponent === "anyone" ? match : create)(ADDRESS, settings, {
      ...options,
      computer,
      level,
      whenPresent: !computer,
    }),
  );
}

/** @param {import("../core/seat.js").Seat} seat @param {string} id of its witness */
function playAgain(seat, id) {
  const { computer, level } = seat.checker.intended.opening;
  if (computer) start("computer", seat.table.settings, level);
  else sitAtNewTable((options) => rematch(seat, options), id);
}

/** Shows what an invitation is to before it is used. @param {string} link @param {object} [trust] */
async function considerInvitation(link, trust) {
  const id = (await sha256(readInvitation(link).secret)).slice(0, 16);
  const isTaken = () => shelved().some((summary) => summary.id === id);
  const accept = () => {
    history.replaceState(null, "", `#seat=${id}`);
    sit(id, (options) => join(link, options));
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
  const [ticket, place] = [takeTicket(), fragment()];
  const [seat, tableId] = [place.get("seat"), place.get("watch")];
  try {
    await requireCrypto();
    if (ticket !== undefined) await enterWith(ticket);
    else if (seat) sit(seat, resume);
    else if (tableId) sit("", (given) => watch(ADDRESS, tableId, given));
    else if (place.has("table")) await considerInvitation(location.href, options);
    else showLobby();
  } catch (error) {
    fill(main, problem(error, route, undefined, ticket !== undefined));
  }
}

addEventListener("hashchange", () => route());
frame((element) => {
  main = element;
  return route();
});
