// fairdice for browsers and Node: a client that checks every roll, and a verifier. It touches no DOM.
// docs/javascript.md describes it.

export { Finding } from "./core/bytes.js";
export { sealCode } from "./core/dice.js";
export { create, enter, join, match, rematch, resume, watch } from "./core/entrance.js";
export { Refused } from "./core/refused.js";
export { preset } from "./core/settings.js";
export { verify } from "./core/verify.js";
export { WitnessError, browserWitness, forgetWitness, memoryWitness } from "./core/witness.js";

/** @typedef {import("./core/seat.js").Seat} Seat */
/** @typedef {import("./core/spectator.js").Spectator} Spectator */
/** @typedef {import("./core/table.js").Table} Table */
/** @typedef {import("./core/entrance.js").Options} Options */
/** @typedef {import("./core/verify.js").Report} Report */
/** @typedef {import("./core/witness.js").Witness} Witness */
