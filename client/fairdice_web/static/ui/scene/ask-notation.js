// Asks the house about dice notation, since the one parser is in Python.

import { language } from "../language.js";

/**
 * @typedef {object} Reading What the house made of a text: either `expression` or `error`.
 * @property {string} [expression] In canonical form.
 * @property {string | null} [label]
 * @property {string[]} [meanings]
 * @property {string[]} [notes]
 * @property {{code: string, message: string, span: [number, number] | null}} [error] The span is in code points.
 * @property {string | null} [suggestion]
 */

const PATIENCE_MS = 10_000;

/** The text may be a hidden roll's, so it goes in the body and never in the address.
 * @param {"understand" | "replay"} what @param {object} question */
export async function ask(what, question) {
  const request = { method: "POST", body: JSON.stringify(question), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(new URL(`notation/${what}`, location.href), request);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

/** @param {string} text @param {boolean} [sheet] whether it must fit a hero's or a foe's sheet @returns {Promise<Reading>} */
export async function understand(text, sheet = false) {
  return JSON.parse(await ask("understand", { text: text.toWellFormed(), language: language(), sheet }));
}
