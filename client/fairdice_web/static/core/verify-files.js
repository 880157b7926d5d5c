// Checks several files together. Each witness among them goes with the files of its table.

import { Finding } from "./bytes.js";
import { isWitness, readFile, tableIdOf, unreadable, witnessText } from "./reading.js";
import { recallFile } from "./recall.js";
import { ofOtherTable } from "./verify-witnesses.js";
import { reportOf, verify } from "./verify.js";

/** @typedef {{name: string, content: Blob}} NamedFile */
/** @typedef {{name: string, report: import("./verify.js").Report}} Checked */

const WORST_FIRST = ["invalid", "unreadable", "incomplete", "verified"];

/** A witness gets a report of its own only if it could not be used. A seal need be in only one of the files.
 * @param {NamedFile[]} files @param {import("./verify.js").Options} [options] @returns {Promise<Checked[]>} */
export async function verifyFiles(files, options = {}) {
  const areWitnesses = await Promise.all(files.map(({ content }) => isWitness(content)));
  const documents = files.filter((_, at) => !areWitnesses[at]);
  const { witnesses, refused } = await openWitnesses(files.filter((_, at) => areWitnesses[at]));
  const unused = new Set(witnesses);

  /** @param {number} at @param {string} [seal] */
  const check = async (at, seal) => {
    const { name, content } = documents[at];
    const id = witnesses.length && documents.length > 1 && (await tableIdIn(content));
    const own = witnesses.filter(({ tableId }) => documents.length === 1 || (id && tableId === id));
    const progress = (/** @type {number} */ done, /** @type {number} */ total) =>
      options.progress?.(at + done / total, documents.length);
    progress(0, 1);
    for (const witness of own) unused.delete(witness);
    return { name, report: await verify(content, { ...options, seal, witnesses: own, progress }) };
  };
  const checked = [];
  for (const at of documents.keys()) checked.push(await check(at, options.seal));
  if (checked.some(({ report }) => report.passed.some((key) => key.startsWith("check_seen")))) {
    for (const [at, { report }] of checked.entries())
      if (["observed_commitment_mismatch", "invalid_arguments"].includes(String(report.finding?.code)))
        checked[at] = await check(at);
  }
  const whyUnused = (/** @type {string} */ name) =>
    documents.length ? ofOtherTable(name) : unreadable("unsupported_format", "file_is_witness");
  return [...checked, ...refused, ...[...unused].map(({ name }) => ({ name, report: reportOf(whyUnused(name)) }))];
}

/** In the order in which the command ranks them. @param {Checked[]} checked */
export function worstFirst(checked) {
  const rank = (/** @type {Checked} */ { report }) => WORST_FIRST.indexOf(report.verdict);
  return checked.toSorted((one, other) => rank(one) - rank(other));
}

/** @param {NamedFile[]} files */
async function openWitnesses(files) {
  const [witnesses, refused] = [[], []].map(() => /** @type {any[]} */ ([]));
  for (const { name, content } of files) {
    try {
      const file = { name, text: await witnessText(content) };
      witnesses.push({ ...file, tableId: (await recallFile(file)).checker.welcome?.tableId });
    } catch (error) {
      if (!(error instanceof Finding)) throw error;
      refused.push({ name, report: reportOf(error) });
    }
  }
  return { witnesses, refused };
}

/** A file that cannot be read is reported when it is checked. @param {Blob} content */
function tableIdIn(content) {
  return readFile(content).then(
    ({ document }) => tableIdOf(document),
    () => undefined,
  );
}
