// Where everything on the board is. Points are in the numbering of the seat at the bottom.

import { BAR, OFF } from "../../core/backgammon/position.js";
import { svg } from "../dom.js";

export const RADIUS = 28;
const [POINT, SIDE, EDGE, BAR_WIDTH, TRAY] = [58, 10, 28, 56, 44];
const HALF = 6 * POINT;
export const WIDTH = 2 * HALF + BAR_WIDTH + TRAY + 3 * SIDE;
const [LOWEST, TALLEST] = [560, 1080];

export class Layout {
  /** The points grow to fill a tall space. @param {number} shape height over width @param {boolean} flipped home on the left */
  constructor(shape, flipped) {
    this.height = Math.round(Math.min(TALLEST, Math.max(LOWEST, WIDTH * shape)));
    this.middle = this.height / 2;
    this.flipped = flipped;
    this.barX = this.#x(SIDE + HALF + BAR_WIDTH / 2);
  }

  /** The centre of a point's column, and whether it is in the top half. @param {number} point */
  column(point) {
    if (point === BAR) return { x: this.barX, top: false };
    if (point === OFF) return { x: this.#x(WIDTH - SIDE - TRAY / 2), top: false };
    const across = point > 12 ? point - 13 : 12 - point;
    return { x: this.#x(SIDE + POINT * (across + 0.5) + (across > 5 ? BAR_WIDTH : 0)), top: point > 12 };
  }

  /** What a finger may touch to mean this point. @param {number} point */
  area(point) {
    const { x, top } = this.column(point);
    const height = this.middle - EDGE;
    return { x: x - POINT / 2, y: top ? EDGE : this.middle, width: POINT, height };
  }

  /** A checker's centre. @param {boolean} near whether it is the bottom seat's @param {number} point in its owner's numbering
   * @param {number} level from 0 @param {number} count in the stack */
  place(near, point, level, count) {
    const onPoint = point !== OFF && point !== BAR;
    const { x, top } = this.column(near || !onPoint ? point : BAR - point);
    const gap = (/** @type {number} */ room, most = 2 * RADIUS) => Math.min(most, room / (count - 1 || 1));
    const room = this.middle - EDGE - 2 * RADIUS;
    let fromEdge = EDGE + RADIUS + level * gap(room - 35);
    if (point === BAR) fromEdge = this.middle - 60 - level * gap(room - 86);
    if (point === OFF) fromEdge = EDGE + 10 + level * gap(room + 26, 17);
    return { x, y: (onPoint ? top : !near) ? fromEdge : this.height - fromEdge };
  }

  /** Each seat's dice land in the half on its right. @param {boolean} near */
  diceX(near) {
    return this.barX + ((near ? 1 : -1) * (HALF + BAR_WIDTH)) / 2;
  }

  /** @param {number} side 1 for the bottom seat, -1 for the top one, 0 for the middle */
  cubeY(side) {
    return this.middle + side * (this.middle - EDGE - 26);
  }

  /** A point's triangle, or the bottom seat's tray, as a path. @param {number} point */
  outline(point) {
    const { x, top } = this.column(point);
    if (point === OFF) return `M${x - TRAY / 2} ${this.middle + 6}h${TRAY}V${this.height - EDGE}h${-TRAY}z`;
    const length = 0.41 * (this.height - 2 * EDGE);
    const [base, rise] = top ? [EDGE, length] : [this.height - EDGE, -length];
    return `M${x - POINT / 2 + 2} ${base}h${POINT - 4}l${2 - POINT / 2} ${rise}z`;
  }

  /** The frame, the points and their numbers. */
  background() {
    const { height } = this;
    const inner = height - 2 * EDGE;
    const felts = [true, false].map((near) =>
      svg("rect", { class: "felt", x: this.diceX(near) - HALF / 2, y: EDGE, width: HALF, height: inner, rx: 3 }),
    );
    const trays = [EDGE, this.middle + 6].map((y) =>
      svg("rect", { class: "tray", x: this.column(OFF).x - TRAY / 2, y, width: TRAY, height: inner / 2 - 6, rx: 5 }),
    );
    const points = Array.from({ length: 24 }, (_, index) => {
      const { x, top } = this.column(index + 1);
      return [
        svg("path", { class: index % 2 ? "even" : "odd", d: this.outline(index + 1) }),
        svg("text", { class: "number", x, y: top ? EDGE / 2 : height - EDGE / 2 }, String(index + 1)),
      ];
    });
    return [svg("rect", { class: "wood", width: WIDTH, height, rx: 16 }), ...felts, ...trays, ...points.flat()];
  }

  /** @param {number} x with home on the right */
  #x(x) {
    return this.flipped ? WIDTH - x : x;
  }
}
