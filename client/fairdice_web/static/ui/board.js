// Draws a position from one seat's side. It is read-only unless it is given someone to tell of moves.

import { BAR, OFF, startingPosition } from "../core/backgammon/position.js";
import { BoardInput } from "./board/input.js";
import { Layout, RADIUS, WIDTH } from "./board/layout.js";
import { die } from "./dice.js";
import { fill, html, svg, update } from "./dom.js";
import { nameOr, say } from "./language.js";

/** @typedef {import("../core/backgammon/position.js").Moves} Moves */
/**
 * @typedef {object} Picture
 * @property {import("../core/backgammon/position.js").Position} position
 * @property {{seat: number, moves: Moves, dice?: number[]}} [play] The play that led here. It is marked, and its dice lie faded.
 * @property {number[]} [dice] Those to be played.
 * @property {number | null} [roller] Null for an opening roll, in which each seat throws one die.
 * @property {unknown} [rollKey] The dice are thrown again whenever this changes.
 * @property {number[]} [unused] The dice not yet spent. By default, all.
 * @property {number} [cube] Left out, or 0, if there is none.
 * @property {number} [cubeOwner]
 * @property {Moves[]} [runs] The ways in which the bottom seat may move a checker now.
 */

const USUAL_SHAPE = 0.78;

export class Board {
  /** @type {Picture} */
  #picture = { position: startingPosition() };
  /** @type {SVGGElement[][][]} Each seat's checkers, by point. They stay the same elements, so that they slide. */
  #stacks = [0, 1].map(() => Array.from({ length: BAR + 1 }, () => []));
  #layout = new Layout(USUAL_SHAPE, false);
  #background = svg("g");
  #marks = svg("g");
  #oldDice = svg("g", { class: "old-dice" });
  #dice = svg("g", { class: "dice" });
  #cube = svg("g", { class: "cube" });
  #checkers = svg("g");
  #landings = svg("g");
  #drawing;
  #input;
  #seat;

  /** @param {number} seat the one at the bottom @param {(run: Moves) => void} [onRun] */
  constructor(seat, onRun) {
    this.#seat = seat;
    this.#input =
      onRun && new BoardInput({ onRun, onDrag: (point, to) => this.#drag(point, to), onChange: () => this.#draw() });
    const layers = [this.#background, this.#marks, this.#cube, this.#checkers, this.#oldDice, this.#dice];
    const picture = svg("g", { "aria-hidden": "true" }, ...layers, this.#landings);
    this.#drawing = svg("svg", { role: onRun ? "group" : "img" }, picture, this.#input?.element);
    /** Fills the box that the styles give it. */
    this.element = html("div", { class: "board" }, this.#drawing);
    this.#lay(this.#layout);
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width) this.#lay(new Layout(contentRect.height / contentRect.width, this.#layout.flipped));
    }).observe(this.element);
  }

  /** @param {Picture} picture */
  show(picture) {
    const isSame = JSON.stringify(picture) === JSON.stringify(this.#picture);
    this.#picture = picture;
    if (!isSame) this.#draw();
  }

  /** @param {boolean} flipped whether the home boards are on the left */
  flip(flipped) {
    if (flipped !== this.#layout.flipped) this.#lay(new Layout(this.#layout.height / WIDTH, flipped));
  }

  /** @param {Layout} layout */
  #lay(layout) {
    this.#layout = layout;
    this.#drawing.setAttribute("viewBox", `0 0 ${WIDTH} ${layout.height}`);
    fill(this.#background, ...layout.background());
    this.#input?.place(layout);
    // The checkers jump with the points, instead of sliding after them.
    this.element.classList.add("still");
    this.#draw();
    this.element.getBoundingClientRect();
    this.element.classList.remove("still");
  }

  #draw() {
    const { position, runs = [] } = this.#picture;
    this.#input?.offer(runs, position[this.#seat], position[1 - this.#seat]);
    this.#drawing.setAttribute("aria-label", this.#input ? say("board") : inWords(position));
    for (const seat of [0, 1]) this.#drawCheckers(seat);
    this.#drawMarks();
    this.#drawCube();
    this.#drawDice();
  }

  /** @param {number} seat */
  #drawCheckers(seat) {
    const { position, play } = this.#picture;
    const [stacks, counts, near] = [this.#stacks[seat], position[seat], seat === this.#seat];
    const input = near ? this.#input : undefined;
    const gains = gainsOf(play?.seat === seat ? play.moves : []);
    const loose = stacks.flatMap((stack, point) => stack.splice(counts[point]));
    stacks.forEach((stack, point) => {
      while (stack.length < counts[point]) {
        const checker = loose.shift();
        stack.push(this.#checkers.appendChild(checker ?? newChecker(seat))); // Last, so that it slides over the others.
        if (checker) void getComputedStyle(checker).transform; // Lets the slide start from where it was.
      }
      stack.forEach((checker, level) => {
        const isTop = level === stack.length - 1;
        const isHeld = isTop && point === input?.selected;
        checker.classList.toggle("movable", isTop && Boolean(input?.canLeave(point)));
        checker.classList.toggle("selected", isHeld);
        checker.classList.toggle("dragged", isHeld && input.dragging);
        checker.classList.toggle("played", level >= stack.length - gains[point]);
        checker.classList.toggle("on-bar", point === BAR);
        checker.children[2].textContent = point !== OFF && isTop && level > 4 ? String(stack.length) : "";
        if (isHeld && input.dragging) return;
        const { x, y } = this.#layout.place(near, point, level, stack.length);
        checker.style.transform = `translate(${x}px, ${y}px) scale(${point === OFF ? "0.72, 0.27" : "1, 1"})`;
      });
    });
  }

  /** Outlines where the last play's checkers stood, and where the checker in hand can land. */
  #drawMarks() {
    const { position, play } = this.#picture;
    /** @param {string} name @param {number} seat @param {number} point @param {number} above @param {number} r */
    const ring = (name, seat, point, above, r) => {
      const level = position[seat][point] + above;
      const { x, y } = this.#layout.place(seat === this.#seat, point, level, level + 1);
      return svg("circle", { class: `${name} seat${seat}`, cx: x, cy: y, r });
    };
    const vacated = gainsOf(play?.moves ?? []).flatMap((gain, point) =>
      Array.from({ length: -gain }, (_, above) => ring("vacated", Number(play?.seat), point, above, RADIUS - 4)),
    );
    const targets = [...position[this.#seat].keys()].filter((point) => this.#input?.canReach(point));
    const lit = targets.map((point) => svg("path", { class: "lit", d: this.#layout.outline(point) }));
    fill(this.#marks, ...lit, ...vacated);
    fill(this.#landings, ...targets.map((point) => ring("landing", this.#seat, point, 0, 12)));
  }

  #drawCube() {
    const { cube = 0, cubeOwner } = this.#picture;
    update(this.#cube, cube, () =>
      cube ? [svg("rect", { x: -23, y: -23, width: 46, height: 46, rx: 8 }), svg("text", {}, String(cube))] : [],
    );
    const side = cubeOwner === undefined ? 0 : cubeOwner === this.#seat ? 1 : -1;
    this.#cube.style.transform = `translate(${this.#layout.barX}px, ${this.#layout.cubeY(side)}px)`;
  }

  #drawDice() {
    const { dice = [], roller = null, rollKey, unused, play } = this.#picture;
    const faces = dice[0] === dice[1] && roller !== null ? [...dice, ...dice] : dice;
    this.#throw(this.#dice, faces, roller, rollKey);
    const left = [...(unused ?? faces)];
    for (const [at, face] of [...faces.entries()].reverse()) {
      const isLeft = left.includes(face);
      if (isLeft) left.splice(left.indexOf(face), 1);
      this.#dice.children[at].classList.toggle("used", !isLeft);
    }
    const isCovered = faces.length && (roller === null || roller === play?.seat);
    this.#throw(this.#oldDice, (!isCovered && play?.dice) || [], play?.seat ?? 0);
  }

  /** @param {SVGGElement} layer @param {number[]} faces @param {number | null} roller @param {unknown} [key] */
  #throw(layer, faces, roller, key) {
    update(layer, [faces, roller, key], () => faces.map((face, at) => svg("g", {}, die(face, roller ?? at))));
    faces.forEach((_, at) => {
      const offset = roller === null ? 0 : (at - (faces.length - 1) / 2) * 72;
      const x = this.#layout.diceX((roller ?? at) === this.#seat) + offset;
      layer.children[at].setAttribute("transform", `translate(${x} ${this.#layout.middle}) scale(1.3)`);
    });
  }

  /** @param {number} point @param {DOMPoint} to */
  #drag(point, { x, y }) {
    const checker = this.#stacks[this.#seat][point].at(-1);
    if (!checker) return;
    if (checker.nextSibling) this.#checkers.append(checker);
    checker.style.transform = `translate(${x}px, ${y}px) scale(1.15, 1.15)`;
  }
}

/** @param {number} seat */
function newChecker(seat) {
  const rings = [RADIUS - 1, RADIUS - 11].map((r) => svg("circle", { r }));
  return svg("g", { class: `checker seat${seat}` }, ...rings, svg("text"));
}

/** How many checkers each point has gained, or lost. @param {Moves} moves */
function gainsOf(moves) {
  const gains = Array(BAR + 1).fill(0);
  for (const [from, to] of moves) [gains[from], gains[to]] = [gains[from] - 1, gains[to] + 1];
  return gains;
}

/** For a screen reader. @param {import("../core/backgammon/position.js").Position} position */
function inWords(position) {
  const name = (/** @type {number} */ point) => (point === OFF ? say("off") : point === BAR ? say("on_bar") : point);
  const sides = position.map((side, seat) => {
    const stacks = side.flatMap((count, point) => (count ? [`${name(point)} ×${count}`] : []));
    return `${nameOr("", seat)}: ${stacks.reverse().join(", ")}.`;
  });
  return sides.join(" ");
}
