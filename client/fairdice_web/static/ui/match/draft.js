// The play that a seat is putting together. It is kept for the tab, so it outlasts a reload or a change of language.

/** @typedef {import("../../core/backgammon/position.js").Moves} Moves */

export class Draft {
  /** @type {{step: number, runs: Moves[]}} Undo takes back one run at a time. */
  #kept;
  #key;
  #table;

  /** @param {import("../../core/table.js").Table} table @param {number} seat */
  constructor(table, seat) {
    this.#table = table;
    this.#key = `fairdice draft ${table.id} ${seat}`;
    this.#kept = JSON.parse(sessionStorage.getItem(this.#key) ?? '{"step": -1, "runs": []}');
  }

  get moves() {
    return this.#runs.flat();
  }

  /** The ways in which one checker may move next. */
  get waysOn() {
    return this.#table.turns.toPlay?.waysOn(this.moves) ?? [];
  }

  /** @param {Moves} run */
  add(run) {
    this.#keep([...this.#runs, run]);
  }

  undo() {
    this.#keep(this.#runs.slice(0, -1));
  }

  get #runs() {
    return this.#kept.step === this.#table.step ? this.#kept.runs : [];
  }

  /** @param {Moves[]} runs */
  #keep(runs) {
    this.#kept = { step: this.#table.step, runs };
    sessionStorage.setItem(this.#key, JSON.stringify(this.#kept));
  }
}
