// A round's files, named as the command names them. They hold nothing that is still veiled.

/** @typedef {import("./state.js").Scene} Scene */

/** @param {Scene} scene @param {import("./round.js").Round} round that has landed */
export function roundFiles({ id }, { number, manifest, openings, beacon }) {
  const texts = { manifest, openings, ...(beacon && { beacon: JSON.stringify(beacon) }) };
  return Object.entries(texts).map(([kind, text]) => ({ kind, name: `${id}.round-${number}.${kind}.json`, text }));
}
