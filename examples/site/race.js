// The game: roll two dice in turn, and the first to reach the goal wins. server.js says how to run it.

const [score, button, status] = ["score", "roll", "status"].map((id) => document.getElementById(id));

/** The whole game follows from the checked log, so a reload loses nothing. */
function standings({ players, game, settings }) {
  const totals = [0, 0];
  for (const { seat, dice } of game?.rolls ?? []) {
    totals[seat] += dice[0] + dice[1];
    if (totals[seat] >= settings.app.goal) return { totals, winner: players[seat] };
  }
  return { totals };
}

/** If nobody reached the goal, a player who left or ran out of time loses. */
function outcome(table) {
  const { winner } = standings(table);
  if (winner) return `${winner.name} wins`;
  return table.charged === undefined ? "Nobody wins" : `${table.players[table.closed.winner].name} wins by forfeit`;
}

function draw(client) {
  const { totals, winner } = standings(client.table);
  score.textContent = client.table.players.map(({ name }, seat) => `${name}: ${totals[seat]}`).join(", ");
  button.disabled = !client.mayAct || Boolean(winner);
  status.textContent = button.disabled ? "Waiting…" : "Your turn.";
  return winner || client.closed;
}

function fail(error) {
  button.disabled = true;
  status.textContent = `${error.verdict === "invalid" ? "The house cheated" : "Stopped"}: ${error.code ?? error.message}`;
}

try {
  const { house, ticket } = await (await fetch(`ticket${location.search}`)).json();
  const { enter } = await import(`${house}/static/fairdice.js`);
  const client = await enter(house, ticket, { keepTrying: true }); // A seat or a spectator, as the ticket says.
  await client.open();
  button.onclick = () => {
    button.disabled = true;
    client.roll().catch((error) => error.code === "game_over" || fail(error));
  };
  await client.until(() => draw(client));
  await client.stop?.(); // Ending the game reveals its seed, and this page then checks every roll.
  const { verdict } = await client.result();
  status.textContent = `${outcome(client.table)}. The dice are ${verdict}.`;
} catch (error) {
  fail(error);
}
