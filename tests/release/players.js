// Players for the released module or today's: node players.js STATIC_FOLDER URL FOLDER
// They begin each sort of table and a scene, say "ready", wait for a line, and finish. Records go to FOLDER/node/NAME.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [source, url, folder] = process.argv.slice(2);
const { create, join, preset } = await import(pathToFileURL(`${source}/fairdice.js`));
const { foundScene, joinScene } = await import(pathToFileURL(`${source}/core/scene/entrance.js`));

async function opened(coming) {
  const client = await coming;
  await client.open();
  return client;
}

async function rollDice(seats) {
  const index = seats[0].table.games[0]?.rolls.length ?? 0;
  if (index === 10) return Promise.all([seats[0].stop(), seats[0].result()]);
  await Promise.all([seats[index % 2].roll(), seats[1 - (index % 2)].expect(index)]);
}

async function playBackgammon(seats) {
  await Promise.race(seats.map((seat) => seat.until(() => seat.mayAct || seat.closed)));
  const seat = seats.find((one) => one.mayAct);
  if (!seat) return;
  if (seat.table.turns.phase !== "play") return seat.roll();
  const moves = [];
  for (let runs; (runs = (await seat.guide([...moves])).runs).length;) moves.push(...runs[0]);
  await seat.act({ type: "play", moves });
}

function save(name, record) {
  mkdirSync(`${folder}/node/${name}`, { recursive: true });
  writeFileSync(`${folder}/node/${name}/node.record.json`, JSON.stringify(record));
}

const tables = [];
for (const [game, rules, step] of [
  ["dice", undefined, rollDice],
  ["backgammon", preset("backgammon", 1), playBackgammon],
]) {
  for (const scheme of ["sealed", "blind"]) {
    const first = await opened(create(url, { rules, scheme, timing: { delayMs: 600_000 } }));
    const seats = [first, await opened(join(await first.invitation()))];
    for (let count = 0; count < 5; count++) await step(seats);
    tables.push({ name: `open-${game}-${scheme}`, seats, step });
  }
}
const master = await opened(foundScene(url, { name: "cave", beacon: "none" }));
const player = await opened(joinScene(await master.invitation(), { name: "Ada" }));
await master.hide("3d100");
await player.throw("d20");

console.log("ready");
await once(process.stdin, "data");

for (const { name, seats, step } of tables) {
  while (!seats.some((seat) => seat.closed)) await step(seats);
  const results = await Promise.all(seats.map((seat) => seat.result()));
  for (const { verdict } of results) assert.equal(verdict, "verified", name);
  save(name, results[0].record);
}
await player.throw("d6");
await master.reveal(null, true);
await player.until(() => player.scene.closed);
save("open-scene", await player.signedRecord());
process.exit();
