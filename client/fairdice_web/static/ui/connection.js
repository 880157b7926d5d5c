// What a page says while the house is out of reach, or late.

import { say } from "./language.js";

/** Empty while all is well. @param {import("./evidence.js").AnyFollower} client */
export function connectionNotice({ closed, failure, connected, houseIsLate }, clocksRun = false) {
  if (closed || failure) return "";
  if (connected) return houseIsLate ? say("waiting_house") : "";
  return say("connection_lost") + (clocksRun ? ` ${say("clocks_may_run")}` : "");
}
