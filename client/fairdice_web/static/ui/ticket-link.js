// A link with #ticket=JWT. The ticket leaves the address bar at once, and stays in the tab's history for a reload.

/** The ticket with which this page was opened, if there was one. @returns {string | undefined} */
export function takeTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket !== null) history.replaceState({ ticket }, "", "#");
  return history.state?.ticket;
}

/** A player's answer to a problem, as the options of `enter`.
 * @template {import("./problem.js").Retry} T @param {T} options */
export function enterOptions({ takeOver, takeSeat, ...others }) {
  return { ...others, takeOver: takeSeat, fromOtherTab: takeOver };
}

/** Gives the tab an address that is safe to share or to bookmark, once the house has let the ticket in.
 * @param {import("./evidence.js").AnyFollower} client */
export function showPlaceInAddress({ checker: { welcome, seat }, options: { witness } }) {
  const place = seat === null ? `#watch=${welcome?.tableId}` : `#seat=${witness?.name}`;
  if (welcome && location.hash !== place) history.replaceState(history.state, "", place);
}
