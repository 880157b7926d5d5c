// A roll's faces, with those that were dropped, rerolled or counted marked.

import { recordsOf, setsIn } from "../../core/tabletop/faces.js";
import { readExactly, spelled } from "../../core/tabletop/php-json.js";
import { fill, html } from "../dom.js";
import { say } from "../language.js";
import { ask } from "./ask-notation.js";

/** @typedef {import("../../core/tabletop/entries.js").Fields} Fields */

const MAY_HAVE_MARKS = /[^-+*/,()\d\sd]|d[\d\s]+d/;
const DEEPEST_RESULT = 300;

/** @type {Map<string, Promise<unknown>>} The results of open rolls, by what was asked. */
const replays = new Map();

/** @param {Fields} opening a hidden roll's */
export function hiddenFaces(opening) {
  return html("span", { class: "faces" }, ...setsOf(opening.get("result")));
}

/** The event has only the faces. Which of them count needs the notation, so the house is asked for the marks.
 * @param {import("../../core/shapes.js").Message} thrown */
export function openFaces({ expression, rounding, faces }) {
  const unmarked = faces.map((/** @type {number} */ face) => html("span", { class: "face" }, String(face)));
  const element = html("span", { class: "faces" }, html("span", { class: "set" }, ...unmarked));
  if (!MAY_HAVE_MARKS.test(expression)) return element;
  const question = { expression, rounding, faces };
  const key = JSON.stringify(question);
  const replay = replays.get(key) ?? ask("replay", question).then((text) => readExactly(text, DEEPEST_RESULT));
  replays.set(key, replay);
  replay.then(
    (answer) => setsIn(answer).length && fill(element, ...setsOf(answer)),
    () => replays.delete(key), // The faces stay unmarked until they are drawn again.
  );
  return element;
}

/** @param {unknown} result */
function setsOf(result) {
  return setsIn(result).map((set) => html("span", { class: "set" }, ...recordsOf(set).map(face)));
}

/** @param {Fields} record */
function face(record) {
  const { rolls, value, kept, rerolled, exploded, success, failure, critical } = Object.fromEntries(record);
  const counts = rolls.reduce((/** @type {number} */ sum, /** @type {number} */ roll) => sum + roll, 0) === value;
  const flags = {
    ...{ rerolled, dropped: !kept && !rerolled, exploded, success, failure },
    ...{ critical: critical === "critical-success", fumble: critical === "critical-failure" },
  };
  const marks = Object.entries(flags).flatMap(([mark, applies]) => (applies ? [mark] : []));
  const words = marks.map((mark) => say(`face_${mark}`)).join(", ");
  const fell = rolls.map(spelled).join("+");
  const isChanged = !counts && (rolls.length > 1 || spelled(value ?? null) !== fell);
  return html(
    "span",
    { class: "face", "data-marks": marks.join(" ") || undefined, title: words || undefined },
    isChanged ? `${fell}→${spelled(value ?? null)}` : fell,
    words && html("span", { class: "spoken" }, ` (${words})`),
  );
}
