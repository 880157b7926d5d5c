// Reads a scene's events. schema.js has the fields; here is what a list of fields cannot express.

import { demand } from "../bytes.js";
import { isSceneEvent, isSceneSettings } from "../schema.js";
import { readEvent } from "../shapes.js";
import { isSceneName } from "../tabletop/entries.js";

const LAST_INSTANT = Date.UTC(9999, 11, 31); // The formats' dates end there.

/** Whether these are a scene's settings, with none left out. @param {any} settings */
export function areWholeSettings(settings) {
  const { name, beacon, chain, idleMs } = settings;
  return isSceneSettings(settings) && isSceneName(name) && Boolean(beacon && chain && idleMs);
}

/** @param {string} line */
export function readSceneEvent(line) {
  const event = readEvent(line, isSceneEvent);
  demand(event.at <= LAST_INSTANT && (event.type !== "founded" || areWholeSettings(event.settings)), "malformed_event");
  demand(!event.beacon || /^([\da-f]{2})+$/i.test(event.beacon.signature), "malformed_event");
  return event;
}
