// A site with its own game and its own player ids. It signs tickets, and the house does the rest. To run it:
//
//   openssl rand -hex 32 > ticket.key
//   fairdice serve --ticket-secret ticket.key --origin http://127.0.0.1:8000 &
//   node examples/site/server.js ticket.key http://127.0.0.1:8765 8000
//
// Then open http://127.0.0.1:8000/?player=ada and http://127.0.0.1:8000/?player=bo. Add &race=2 to both for another.

import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [keyFile, house, port] = process.argv.slice(2);
const key = readFileSync(keyFile, "utf8").trim();
const PLAYERS = { ada: "Ada", bo: "Bo" };
const FILES = { "/": ["index.html", "text/html"], "/race.js": ["race.js", "text/javascript"] };

/** A JSON Web Token, signed with HS256. */
function sign(claims) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const text = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${text}.${createHmac("sha256", key).update(text).digest("base64url")}`;
}

function ticketFor(player, race) {
  return sign({
    iss: "https://race.example",
    exp: Math.floor(Date.now() / 1000) + 60, // It only has to get the player through the door.
    table: `race ${race}`,
    players: Object.keys(PLAYERS),
    names: Object.values(PLAYERS),
    settings: { app: { game: "race", goal: 30 } }, // Sealed with the dice, so nobody can move the goal.
    ...(Object.hasOwn(PLAYERS, player) ? { role: "seat", sub: player } : { role: "spectator" }),
  });
}

createServer((request, response) => {
  const [path, search] = request.url.split("?");
  const reply = (type, body) => response.writeHead(200, { "Content-Type": `${type}; charset=utf-8` }).end(body);
  if (path === "/ticket") {
    // A real site takes the player from its own login, and the race from its own matchmaking.
    const query = new URLSearchParams(search);
    reply(
      "application/json",
      JSON.stringify({ house, ticket: ticketFor(query.get("player"), query.get("race") ?? 1) }),
    );
  } else if (Object.hasOwn(FILES, path)) {
    const [name, type] = FILES[path];
    reply(type, readFileSync(new URL(name, import.meta.url)));
  } else {
    response.writeHead(404).end();
  }
}).listen(Number(port), "127.0.0.1", () => console.log(`Serving on http://127.0.0.1:${port}`));
