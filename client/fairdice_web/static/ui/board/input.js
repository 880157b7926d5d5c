// Turns taps, drags and keys on the board into runs of moves.

import { BAR, OFF } from "../../core/backgammon/position.js";
import { svg } from "../dom.js";
import { say } from "../language.js";

/** @typedef {import("../../core/backgammon/position.js").Moves} Moves */
/**
 * @typedef {object} Listener
 * @property {(run: Moves) => void} onRun
 * @property {(point: number, to: DOMPoint) => void} onDrag
 * @property {() => void} onChange A checker has been picked up or let go.
 */

const DRAG_PIXELS = 10;

export class BoardInput {
  /** @type {number | undefined} The point whose top checker is picked up. */
  selected;
  dragging = false;
  /** @type {Moves[]} */
  #runs = [];
  #spots = Array.from({ length: BAR + 1 }, (_, point) => this.#spot(point));
  /** The keyboard meets the points in the order in which checkers do. */
  element = svg("g", {}, ...this.#spots.toReversed());
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {import("./layout.js").Layout} layout */
  place(layout) {
    this.#spots.forEach((spot, point) => {
      for (const [name, value] of Object.entries(layout.area(point))) spot.setAttribute(name, String(value));
    });
  }

  /** @param {Moves[]} runs those that are legal now @param {number[]} own @param {number[]} other */
  offer(runs, own, other) {
    if (runs.join(" ") !== this.#runs.join(" ")) this.selected = undefined;
    this.#runs = runs;
    this.#spots.forEach((spot, point) => {
      const [isTarget, isSource] = [this.canReach(point), this.canLeave(point)];
      // As text, since formatting these 78 numbers for the language would take most of a frame.
      const [number, near, far] = [point, own[point], other[point % BAR ? BAR - point : point]].map(String);
      const name = point === OFF ? say("off") : point === BAR ? say("on_bar") : say("point", { point: number });
      const counts = say("checkers", { own: near, other: far });
      spot.setAttribute("aria-label", `${isTarget ? say("move_here") + " " : ""}${name}: ${counts}`);
      spot.setAttribute("aria-pressed", String(point === this.selected));
      spot.setAttribute("aria-disabled", String(!isTarget && !isSource));
      spot.setAttribute("tabindex", isTarget || isSource ? "0" : "-1");
      spot.classList.toggle("target", isTarget);
      spot.classList.toggle("source", isSource);
    });
  }

  /** @param {number} point */
  canLeave(point) {
    return this.#runs.some((run) => run[0][0] === point);
  }

  /** @param {number} point */
  canReach(point) {
    return Boolean(this.#runTo(point));
  }

  /** The shortest run from the selected checker to a point. @param {number} target */
  #runTo(target) {
    const runs = this.#runs.filter((run) => run[0][0] === this.selected && run[run.length - 1][1] === target);
    return runs.sort((one, other) => one.length - other.length)[0];
  }

  /** @param {number} point */
  #spot(point) {
    return svg("rect", {
      class: "spot",
      role: "button",
      rx: 10,
      "data-point": point,
      onpointerdown: (event) => event.button === 0 && this.#press(point, event),
      onkeydown: (event) => this.#key(point, event),
      // A screen reader's click comes with no pointer.
      onclick: (event) => !event.pointerType && !event.detail && this.#choose(point),
    });
  }

  /** Picks a checker up, or puts it down. Choosing the same one twice plays the higher die. @param {number} point */
  #choose(point) {
    const run = point === this.selected ? this.#runs.find((one) => one[0][0] === point) : this.#runTo(point);
    this.selected = !run && this.canLeave(point) ? point : undefined;
    if (run) this.#listener.onRun(run);
    else this.#listener.onChange();
  }

  /** A press is a tap, unless it is on a movable checker and the pointer then moves.
   * @param {number} point @param {PointerEvent} down */
  #press(point, down) {
    const spot = this.#spots[point];
    const within = (/** @type {PointerEvent} */ { clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
    spot.setPointerCapture(down.pointerId);
    spot.onpointermove = (move) => {
      if (!this.canLeave(point)) return;
      if (!this.dragging) {
        if (Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < DRAG_PIXELS) return;
        [this.dragging, this.selected] = [true, point];
        this.#listener.onChange();
      }
      this.#listener.onDrag(point, within(move));
    };
    spot.onpointerup = spot.onpointercancel = (up) => {
      spot.onpointermove = spot.onpointerup = spot.onpointercancel = null;
      const wasDragged = this.dragging;
      this.dragging = false;
      const over = this.#spots.findIndex((one) => one.isPointInFill(within(up)));
      if (up.type === "pointerup" && (!wasDragged || this.canReach(over))) this.#choose(wasDragged ? over : point);
      else this.#listener.onChange();
    };
  }

  /** @param {number} point @param {KeyboardEvent} event */
  #key(point, event) {
    const step = { ArrowRight: -1, ArrowDown: -1, ArrowLeft: 1, ArrowUp: 1 }[event.key];
    if (step) {
      const others = Array.from({ length: 25 }, (_, away) => this.#spots[(point + 26 + step * (away + 1)) % 26]);
      others.find((spot) => spot.tabIndex === 0)?.focus();
    } else if (event.key === "Enter" || event.key === " ") {
      this.#choose(point);
      this.#spots.findLast((spot) => spot.classList.contains("target"))?.focus();
    } else if (event.key === "Escape") this.#choose(-1);
    else return;
    event.preventDefault();
  }
}
