// What a verifier has done so far. Each check is the key of its sentence, and is ticked only by the code that made it.

import { Finding } from "./bytes.js";

export class Checklist {
  /** @type {Map<string, "passed" | "failed" | "left">} In the order in which they are shown. */
  #states = new Map();

  /** Lists the checks whose condition holds, as not yet made. @param {Record<string, unknown>} conditions */
  expect(conditions) {
    for (const key of keysThatHold(conditions)) if (!this.#states.has(key)) this.#states.set(key, "left");
  }

  /** @param {string[]} keys checks that have just run to their end */
  pass(...keys) {
    for (const key of keys) this.#states.set(key, "passed");
  }

  /** Takes a check off the list, since the file holds nothing for it. @param {string} key */
  drop(key) {
    this.#states.delete(key);
  }

  /** Takes back the check that failed, which could only not be finished. */
  excuse() {
    const { failed } = this.outcome;
    if (failed) this.#states.set(failed, "left");
  }

  /** Makes one check, and ticks it if it returns.
   * @template T @param {string} key @param {() => T | Promise<T>} check */
  async run(key, check) {
    const result = await this.blaming(() => key, check);
    this.pass(key);
    return result;
  }

  /** Does work that serves several checks, and ticks none. If it finds something false, one of them has failed.
   * @template T @param {(code: string) => string} keyFor @param {() => T | Promise<T>} work */
  async blaming(keyFor, work) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Finding && error.verdict === "invalid" && !this.outcome.failed)
        this.#states.set(keyFor(error.code), "failed");
      throw error;
    }
  }

  get outcome() {
    const keys = (/** @type {string} */ state) =>
      [...this.#states.keys()].filter((key) => this.#states.get(key) === state);
    return { passed: keys("passed"), failed: keys("failed").at(0), left: keys("left") };
  }
}

/** @param {Record<string, unknown>} conditions */
export function keysThatHold(conditions) {
  return Object.keys(conditions).filter((key) => conditions[key]);
}
