// The board: draws a position from one seat's side, and turns taps, drags and keys into runs of moves.

import { die } from "./dice.js";
import { fill, svg, update } from "./dom.js";
import { say } from "./language.js";
import { BAR, OFF } from "./position.js";

const [EDGE, POINT, RADIUS, WIDTH] = [24, 58, 27, 872];
const BAR_X = EDGE + 6.5 * POINT;
const TRAY_X = WIDTH - EDGE + 4 - POINT / 2;

export class Board {
  /** @type {number[][][]} The runs that the house says are legal now. */
  #runs = [];
  /** @type {number | undefined} */
  #selected;
  /** @type {import("./position.js").Position} */
  #position = [];
  /** @type {SVGGElement[][][]} Each seat's checkers, by point. They stay the same elements, so that they glide. */
  #stacks = [0, 1].map(() => Array.from({ length: 26 }, () => []));
  #height = matchMedia("(max-aspect-ratio: 3/5)").matches ? 960 : 660;
  #checkers = svg("g", { "aria-hidden": "true" });
  #dice = svg("g", { "aria-hidden": "true" });
  #cube = svg("g", { class: "cube", "aria-hidden": "true" });
  #seat;
  #onRun;

  /** @param {number} seat the one at the bottom @param {(run: number[][]) => void} onRun */
  constructor(seat, onRun) {
    this.#seat = seat;
    this.#onRun = onRun;
    this.spots = Array.from({ length: 26 }, (_, point) => this.#spot(point));
    const order = [...this.spots].reverse(); // The keyboard meets the points in the order in which checkers do.
    const attributes = {
      viewBox: `0 0 ${WIDTH} ${this.#height}`,
      class: "board",
      role: "group",
      "aria-label": say("board"),
    };
    this.element = svg("svg", attributes, this.#background(), this.#cube, this.#dice, this.#checkers, ...order);
  }

  /** @param {import("./story.js").Scene} scene @param {number[][][]} runs @param {number[][]} draft */
  show({ position, dice, roller, rollKey, cube, cubeOwner }, runs, draft) {
    if (`${runs}` !== `${this.#runs}`)
      this.#selected = runs.length && runs.every((run) => run[0][0] === BAR) ? BAR : undefined;
    this.#runs = runs;
    this.#position = position;
    position.forEach((side, seat) => this.#arrange(seat, side));
    this.#highlight();
    const middle = this.#height / 2;
    update(this.#cube, cube, () =>
      cube ? [svg("rect", { x: -21, y: -21, width: 42, height: 42, rx: 7 }), svg("text", { y: 8 }, String(cube))] : [],
    );
    const side = cubeOwner === undefined ? 0 : cubeOwner === this.#seat ? 1 : -1;
    this.#cube.style.transform = `translate(${BAR_X}px, ${middle + side * (middle - EDGE - 26)}px)`;

    const faces = dice[0] === dice[1] && roller !== null ? [...dice, ...dice] : dice;
    update(this.#dice, rollKey, () =>
      faces.map((face, at) => {
        const seat = roller ?? at;
        const offset = roller === null ? 0 : (at - (faces.length - 1) / 2) * 62;
        const x = BAR_X + (seat === this.#seat ? 3.5 : -3.5) * POINT + offset;
        return svg("g", { transform: `translate(${x} ${middle}) scale(1.12)` }, die(face, seat));
      }),
    );
    const unused = [...faces];
    for (const [from, to] of draft) unused[unused.indexOf(Math.min(...unused.filter((face) => face >= from - to)))] = 0;
    [...this.#dice.children].forEach((one, at) => one.classList.toggle("used", !unused[at]));
  }

  /** The centre of a point's column, and whether it is in the top half. @param {number} point in the viewer's numbering */
  #column(point) {
    if (point === OFF || point === BAR) return { x: point ? BAR_X : TRAY_X, top: false };
    const across = point > 12 ? point - 13 : 12 - point;
    return { x: EDGE + POINT * (across + 0.5 + Number(across > 5)), top: point > 12 };
  }

  #background() {
    const [height, inner] = [this.#height, this.#height - 2 * EDGE];
    const layer = svg("g", { "aria-hidden": "true" }, svg("rect", { class: "wood", width: WIDTH, height, rx: 18 }));
    for (const x of [EDGE, EDGE + 7 * POINT])
      layer.append(svg("rect", { class: "felt", x, y: EDGE, width: 6 * POINT, height: inner, rx: 3 }));
    for (const y of [EDGE, height / 2 + 8]) {
      layer.append(
        svg("rect", { class: "tray", x: TRAY_X - POINT / 2, y, width: POINT, height: inner / 2 - 8, rx: 5 }),
      );
    }
    for (let point = 1; point <= 24; point++) {
      const { x, top } = this.#column(point);
      const d = `M${x - POINT / 2 + 2} ${top ? EDGE : height - EDGE}h${POINT - 4}l${2 - POINT / 2} ${inner * (top ? 0.41 : -0.41)}z`;
      layer.append(
        svg("path", { class: point % 2 ? "odd" : "even", d }),
        svg("text", { class: "number", x, y: top ? 18 : height - 6 }, String(point)),
      );
    }
    return layer;
  }

  /** @param {number} seat @param {number[]} counts */
  #arrange(seat, counts) {
    const stacks = this.#stacks[seat];
    const loose = stacks.flatMap((stack, point) => stack.splice(counts[point]));
    const own = seat === this.#seat;
    stacks.forEach((stack, point) => {
      while (stack.length < counts[point]) {
        const checker = loose.pop() ?? this.#newChecker(seat);
        // Painted last, so that it glides over the others. Reading its style lets the move start from where it was.
        this.#checkers.append(checker);
        void getComputedStyle(checker).transform;
        stack.push(checker);
      }
      const onBoard = point !== OFF && point !== BAR;
      const { x, top } = this.#column(own || !onBoard ? point : BAR - point);
      const room = this.#height / 2 - EDGE - 36 - 2 * RADIUS;
      const gap =
        point === OFF ? 18 : Math.min(2 * RADIUS, (point === BAR ? room - 60 : room + 14) / (stack.length - 1 || 1));
      stack.forEach((checker, level) => {
        const fromEdge =
          point === BAR ? this.#height / 2 - 56 - level * gap : EDGE + (point ? RADIUS : 11) + level * gap;
        const y = (onBoard ? top : !own) ? fromEdge : this.#height - fromEdge;
        checker.style.transform = `translate(${x}px, ${y}px) scale(1, ${point ? 1 : 0.3})`;
        fill(checker.children[2], point !== OFF && level > 4 && level === stack.length - 1 && String(stack.length));
      });
    });
  }

  /** @param {number} seat */
  #newChecker(seat) {
    return svg(
      "g",
      { class: `checker seat${seat}` },
      svg("circle", { r: RADIUS - 1 }),
      svg("circle", { r: RADIUS - 10 }),
      svg("text", { y: 7 }),
    );
  }

  /** @param {number} point */
  #spot(point) {
    const { x, top } = this.#column(point);
    const height = this.#height / 2 - EDGE - 30;
    const area = {
      x: x - POINT / 2 + 2,
      y: top ? EDGE : this.#height - EDGE - height,
      width: POINT - 4,
      height,
      rx: 10,
    };
    const onpointerdown = (/** @type {PointerEvent} */ event) => this.#press(point, event);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => this.#key(point, event);
    // A screen reader's click comes with no pointer.
    const onclick = (/** @type {PointerEvent} */ event) => !event.pointerType && this.#choose(point);
    return svg("rect", {
      ...area,
      class: "spot",
      role: "button",
      "data-point": point,
      onpointerdown,
      onkeydown,
      onclick,
    });
  }

  /** The shortest run from the selected checker to a point. @param {number | undefined} target */
  #runTo(target) {
    const runs = this.#runs.filter((run) => run[0][0] === this.#selected && run[run.length - 1][1] === target);
    return runs.sort((one, other) => one.length - other.length)[0];
  }

  /** @param {number} point */
  #canLeave(point) {
    return this.#runs.some((run) => run[0][0] === point);
  }

  #highlight() {
    const own = this.#position[this.#seat];
    const other = this.#position[1 - this.#seat];
    this.spots.forEach((spot, point) => {
      const [isTarget, isSource] = [Boolean(this.#runTo(point)), this.#canLeave(point)];
      const name = point === OFF ? say("off") : point === BAR ? say("on_bar") : say("point", { point });
      const counts = say("checkers", { own: own[point], other: other[point % BAR ? BAR - point : point] });
      spot.setAttribute("aria-label", `${isTarget ? say("move_here") + " " : ""}${name}: ${counts}`);
      spot.setAttribute("aria-pressed", String(point === this.#selected));
      spot.setAttribute("aria-disabled", String(!isTarget && !isSource));
      spot.setAttribute("tabindex", isTarget || isSource ? "0" : "-1");
      spot.classList.toggle("target", isTarget);
      spot.classList.toggle("source", isSource);
      this.#stacks[this.#seat][point].forEach((checker, level, stack) => {
        checker.classList.toggle("movable", isSource && level === stack.length - 1);
        checker.classList.toggle("selected", point === this.#selected && level === stack.length - 1);
      });
    });
  }

  /** Picks a checker up, or puts it down. Choosing the same one twice plays the higher die. @param {number} point */
  #choose(point) {
    const run = point === this.#selected ? this.#runs.find((one) => one[0][0] === point) : this.#runTo(point);
    this.#selected = !run && this.#canLeave(point) ? point : undefined;
    this.#highlight();
    if (run) this.#onRun(run);
  }

  /** A press is a tap, unless it is on a movable checker and the pointer then moves.
   * @param {number} point @param {PointerEvent} down */
  #press(point, down) {
    const spot = this.spots[point];
    const checker = this.#canLeave(point) ? this.#stacks[this.#seat][point].at(-1) : undefined;
    let dragging = false;
    spot.setPointerCapture(down.pointerId);
    spot.onpointermove = (move) => {
      if (!checker || (!dragging && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < 10)) return;
      if (!dragging) this.#checkers.append(checker);
      dragging = true;
      this.#selected = point;
      this.#highlight();
      const { x, y } = new DOMPoint(move.clientX, move.clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
      checker.classList.add("dragged");
      checker.style.transform = `translate(${x}px, ${y}px)`;
    };
    spot.onpointerup = spot.onpointercancel = (up) => {
      spot.onpointermove = spot.onpointerup = spot.onpointercancel = null;
      checker?.classList.remove("dragged");
      const over = this.spots.findIndex((one) => one === document.elementFromPoint(up.clientX, up.clientY));
      if (up.type === "pointerup" && (!dragging || this.#runTo(over))) this.#choose(dragging ? over : point);
      this.#arrange(this.#seat, this.#position[this.#seat]);
    };
  }

  /** @param {number} point @param {KeyboardEvent} event */
  #key(point, event) {
    const step = { ArrowRight: -1, ArrowDown: -1, ArrowLeft: 1, ArrowUp: 1 }[event.key];
    if (step) {
      const others = Array.from({ length: 25 }, (_, away) => this.spots[(point + 26 + step * (away + 1)) % 26]);
      others.find((spot) => spot.tabIndex === 0)?.focus();
    } else if (event.key === "Enter" || event.key === " ") {
      this.#choose(point);
      this.spots.findLast((spot) => spot.classList.contains("target"))?.focus();
    } else if (event.key === "Escape") this.#choose(-1);
    else return;
    event.preventDefault();
  }
}
