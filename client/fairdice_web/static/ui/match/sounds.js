// Short sounds, made from oscillators so that there is nothing to download.

import { setting } from "./settings.js";

/** Each note is [starts after, hertz, lasts, loudness], in seconds. The short ones drop in pitch, as a knock on wood does. */
const SOUNDS = {
  move: [[0.12, 420, 0.06, 0.3]],
  hit: [
    [0.12, 900, 0.05, 0.3],
    [0.16, 220, 0.09, 0.5],
  ],
  roll: [0, 0.06, 0.1, 0.17, 0.26].map((at, bounce) => [at, 1500 + 350 * (bounce % 3), 0.03, 0.16 - 0.02 * bounce]),
  offer: [523, 784].map((hertz, at) => [0.12 * at, hertz, 0.25, 0.14]),
  ending: [523, 659, 784].map((hertz, at) => [0.12 * at, hertz, 0.4, 0.12]),
  lowTime: [0, 0.2, 0.4].map((at) => [at, 988, 0.14, 0.2]),
};
const KNOCK = 0.1;

/** @typedef {keyof typeof SOUNDS} Sound */

/** @type {AudioContext | undefined} */
let context;

/** Browsers allow sound only once the reader has touched the page, and some only from within that touch. */
export function wakeSound() {
  if (!setting("sound") || !navigator.userActivation.hasBeenActive) return;
  context ??= new AudioContext();
  if (context.state !== "running") context.resume().catch(() => {}); // A device may have nothing to play sound on.
}

/** @param {Sound} sound */
export function playSound(sound) {
  if (!setting("sound") || context?.state !== "running") return;
  for (const [after, frequency, lasts, loudness] of SOUNDS[sound]) {
    const [start, end] = [context.currentTime + after, context.currentTime + after + lasts];
    const tone = new OscillatorNode(context, { type: "triangle", frequency });
    const volume = new GainNode(context);
    if (lasts < KNOCK) tone.frequency.setValueAtTime(frequency, start).exponentialRampToValueAtTime(frequency / 3, end);
    volume.gain.setValueAtTime(loudness, start).exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  }
}
