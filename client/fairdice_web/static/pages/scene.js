// Scenes. The fragment says which: #seat=…, #watch=…, #ticket=…, an invitation, a seat link, or nothing.

import { randomHex, requireCrypto, sha256 } from "../core/bytes.js";
import {
  enterScene,
  foundScene,
  joinScene,
  moveSeat,
  previewScene,
  readSceneInvitation,
  readSeatLink,
  resumeScene,
  watchScene,
} from "../core/scene/entrance.js";
import { fill } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { preference } from "../ui/language.js";
import { problem } from "../ui/problem.js";
import { sceneLobby, invitationCard } from "../ui/scene/lobby.js";
import { Visit } from "../ui/scene/visit.js";
import { shelvedScenes } from "../ui/shelf.js";
import { enterOptions, takeTicket } from "../ui/ticket-link.js";

const ADDRESS = new URL(".", location.href).href;

/** @type {HTMLElement} */
let main;
/** @type {Visit | undefined} */
let visit;

/** @param {string} id @param {import("../ui/scene/visit.js").WayIn} wayIn @param {object} [options] */
function enter(id, wayIn, options) {
  visit?.end();
  visit = new Visit(main, id, (again) => enter(id, wayIn, again));
  return visit.begin((given) => wayIn({ ...given, name: preference("name") ?? "" }), options);
}

/** @param {{title: string}} settings */
function found(settings) {
  const id = randomHex(8);
  history.pushState(null, "", `#seat=${id}`);
  enter(id, (options) => foundScene(ADDRESS, settings, options));
}

/** A device that is in the scene already goes back to its seat, unless that was removed. @param {string} link */
async function considerInvitation(link) {
  const { secret, terms } = readSceneInvitation(link);
  const seats = shelvedScenes().filter(({ tableId }) => tableId === terms.tableId);
  const own = seats.find(({ removed }) => !removed);
  if (own) return location.replace(`#seat=${own.id}`);
  const id = (await sha256(secret + seats.map(({ id }) => id).sort())).slice(0, 16);
  const accept = () => {
    history.replaceState(null, "", `#seat=${id}`);
    enter(id, (options) => joinScene(link, options));
  };
  const spectator = await previewScene(link);
  const preview = spectator
    .open()
    .then(({ scene }) => scene)
    .finally(() => spectator.close());
  fill(main, invitationCard(terms.tableId, preview, accept));
}

/** The link holds the seat's secrets, so it leaves the address bar at once. @param {string} link */
async function takeSeat(link) {
  const { token, terms } = readSeatLink(link);
  const own = shelvedScenes().find(({ tableId, seat }) => tableId === terms.tableId && seat === terms.seat);
  if (own) return location.replace(`#seat=${own.id}`);
  const id = (await sha256(`${token} moved`)).slice(0, 16);
  history.replaceState(null, "", `#seat=${id}`);
  await enter(id, (options) => moveSeat(link, options));
}

async function route() {
  visit?.end();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const ticket = takeTicket();
  const place = new URLSearchParams(location.hash.slice(1));
  const [seat, sceneId] = [place.get("seat"), place.get("watch")];
  try {
    await requireCrypto();
    if (ticket !== undefined) await enter("", (options) => enterScene(ADDRESS, ticket, enterOptions(options)));
    else if (seat) await enter(seat, resumeScene);
    else if (sceneId) enter("", (options) => watchScene(ADDRESS, sceneId, options));
    else if (place.has("move")) await takeSeat(location.href);
    else if (place.has("scene")) await considerInvitation(location.href);
    else fill(main, sceneLobby(found));
  } catch (error) {
    fill(main, problem(error, route, "scene"));
  }
}

addEventListener("hashchange", route);
frame((element) => {
  main = element;
  return route();
});
