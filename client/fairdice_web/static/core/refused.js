/** A request was turned down, or no trusted house answered. Nothing was changed, and nobody is accused. */
export class Refused extends Error {
  /** @param {string} code */
  constructor(code, message = code) {
    super(message);
    this.code = code;
  }
}
