// How this device likes to play, and the panel that sets it.

import { html } from "../dom.js";
import { preference, say } from "../language.js";

const DEFAULTS = { auto_roll: true, auto_forced: false, sound: true, flipped: false };
const KEYS = { "Tab ← →": "key_between", Enter: "key_choose", Esc: "key_let_go", U: "key_undo" };

/** @typedef {keyof typeof DEFAULTS} Name */

/** Reads a setting, or sets it. @param {Name} name @param {boolean} [value] */
export function setting(name, value) {
  return (preference(name, value?.toString()) ?? String(DEFAULTS[name])) === "true";
}

/** @param {{hasBoard: boolean, hasSeat: boolean}} table @param {() => void} onChange */
export function settingsPanel({ hasBoard, hasSeat }, onChange) {
  const plays = hasBoard && hasSeat;
  /** @param {Name} name */
  const toggle = (name) => {
    const onchange = () => (setting(name, box.checked), onChange());
    /** @type {HTMLInputElement} */
    const box = html("input", { type: "checkbox", name, checked: setting(name), onchange });
    return html("label", { class: "setting" }, box, say(`setting_${name}`));
  };
  const keys = Object.entries(KEYS).flatMap(([pressed, meaning]) => [
    html("dt", {}, ...pressed.split(" ").map((key) => html("kbd", {}, key))),
    html("dd", {}, say(meaning)),
  ]);
  const help = [
    html("h3", {}, say("how_to_move")),
    html("p", {}, say("moving_explained")),
    html("h3", {}, say("keys")),
    html("dl", { class: "keys" }, ...keys),
  ];
  return [
    plays && toggle("auto_roll"),
    plays && toggle("auto_forced"),
    toggle("sound"),
    hasBoard && toggle("flipped"),
    ...(plays ? help : []),
  ];
}
