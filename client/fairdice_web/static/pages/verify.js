// Checks proofs, records, journals and rounds on this device: those that it is given, or the one that its link names.
// It is served with its imports inlined, so that it can be saved.

import { Finding } from "../core/bytes.js";
import { fetchLinked, readFileLink } from "../core/file-link.js";
import { unreadable } from "../core/reading.js";
import { verifyFiles, worstFirst } from "../core/verify-files.js";
import { reportOf, verify } from "../core/verify.js";
import { ownWitness } from "../ui/device-matches.js";
import { downloadButton, fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { say } from "../ui/language.js";
import { crashCard } from "../ui/report.js";
import { results } from "../ui/results.js";
import { roundFields } from "../ui/round-fields.js";

/** @typedef {import("../core/verify-files.js").NamedFile} NamedFile */
/** @typedef {{files: NamedFile[], seat?: number}} Chosen */

const HTML = `<!doctype html>${document.documentElement.outerHTML}`;
const OFFLINE_HTML = HTML.replace(/connect-src '\w+'/, "connect-src 'none'"); // The first is the page's own policy.
const IS_SAVED_COPY = location.protocol === "file:" || HTML === OFFLINE_HTML;

/** @type {import("../core/file-link.js").FileLink | undefined} */
let link;
/** @type {Promise<Chosen>} */
let chosen;
/** @type {import("../ui/results.js").Checked[] | undefined} Kept, so that another language needs no second check. */
let checked;
const given = { seal: "", pasted: "", openings: "", commitment: "" };
let latest = 0;

verify("{}"); // Starting WebCrypto takes longer than checking a proof, so it is done before a file is chosen.
followLink();
addEventListener("hashchange", () => (followLink(), frame(draw)));
frame(draw);

function followLink() {
  link = readFileLink(location.hash);
  chosen = link ? linkedFiles(link) : Promise.resolve({ files: [] });
  checked = undefined;
}

/** A match that was played here is held against this device's witness too.
 * @param {import("../core/file-link.js").FileLink} link @returns {Promise<Chosen>} */
async function linkedFiles(link) {
  if (IS_SAVED_COPY) throw unreadable("input_unreadable", "link_in_saved_page");
  const [file, witness] = await Promise.all([fetchLinked(link, location.href), ownWitness(link.id)]);
  return { files: witness ? [file, witness] : [file], seat: witness?.seat };
}

/** @param {HTMLElement} main */
function draw(main) {
  const result = html("section", { id: "result" });
  const spoken = html("p", { class: "spoken", role: "status" });
  const more = html("div");
  const extras = roundFields(given, () => checkAgain());
  const refresh = async () => {
    await show(result);
    // A manifest's fields appear once one is chosen. Leaving them in place keeps the focus.
    const isRound = Boolean(checked?.some(({ report }) => report.kind === "round"));
    if (result.dataset.verdict || !result.hasChildNodes()) {
      if (isRound !== extras.isConnected) fill(more, isRound && extras);
      spoken.textContent = result.querySelector("h2")?.textContent ?? "";
    }
  };
  const checkAgain = () => ((checked = undefined), refresh());
  const choose = async (/** @type {NamedFile[]} */ files) => {
    if (link) history.pushState(null, "", location.pathname + location.search);
    [link, chosen] = [undefined, Promise.resolve({ files })];
    await checkAgain();
    if (document.activeElement !== pasted || result.dataset.verdict !== "unreadable")
      result.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
  const chooseFiles = (/** @type {FileList | null} */ files) => {
    if (!files?.length) return;
    given.pasted = pasted.value = "";
    choose([...files].map((content) => ({ name: content.name, content })));
  };
  /** @type {HTMLInputElement} */
  const picker = html("input", {
    type: "file",
    multiple: true,
    onchange: () => chooseFiles(picker.files),
    onclick: () => (picker.value = ""),
  });
  const onpaste = () => {
    picker.value = "";
    given.pasted = pasted.value;
    choose(given.pasted.trim() ? [{ name: say("pasted_text"), content: new Blob([given.pasted]) }] : []);
  };
  /** @type {HTMLTextAreaElement} */
  const pasted = html("textarea", { rows: 2, spellcheck: "false", oninput: onpaste }, given.pasted);
  /** @type {HTMLInputElement} */
  const sealField = html("input", {
    type: "text",
    value: given.seal,
    spellcheck: "false",
    autocomplete: "off",
    oninput: () => ((given.seal = sealField.value), checkAgain()),
  });
  document.body.ondragover = (event) => event.preventDefault();
  document.body.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    picker.value = "";
    chooseFiles(event.dataTransfer.files);
  };
  const form = html(
    "div",
    { class: "card" },
    html("label", { class: "drop" }, say("choose_file"), html("small", {}, say("file_kinds")), picker),
    html("label", {}, say("or_paste"), pasted),
    html("label", {}, say("seal_you_saw"), sealField),
    more,
  );
  const footer = html(
    "p",
    { class: "row verify-footer" },
    !IS_SAVED_COPY && html("a", { class: "button", href: "fair" }, say("my_dice")),
    downloadButton(say("save_page"), "fairdice-verify.html", () => OFFLINE_HTML),
  );
  const title = html("h1", { class: link && "spoken" }, say("verify_title"));
  const pitch = html("p", {}, say("verify_pitch"));
  const parts = link
    ? [result, html("h2", { class: "part" }, say("check_own_file")), pitch, form]
    : [pitch, form, result];
  fill(main, html("div", { class: "narrow verifier" }, title, ...parts, footer, spoken));
  refresh();
}

/** @param {HTMLElement} result */
async function show(result) {
  const run = ++latest;
  delete result.dataset.verdict;
  const bar = html("progress", { "aria-label": say("checking") });
  fill(result, html("p", {}, say("checking")), bar);
  const progress = (/** @type {number} */ done, /** @type {number} */ total) => {
    if (run !== latest) throw new Error("a newer check has begun");
    bar.value = done / total;
  };
  try {
    const { found, seat } = await check(progress);
    if (run !== latest) return;
    checked = found;
    fill(result, ...(found.length ? results(found, seat) : []));
    if (found.length) result.dataset.verdict = worstFirst(found)[0].report.verdict;
  } catch (error) {
    if (run !== latest) return;
    fill(result, crashCard(error));
    result.dataset.verdict = "unreadable";
  }
}

/** @param {import("../core/dice.js").Progress} progress */
async function check(progress) {
  try {
    const { files, seat } = await chosen;
    const { seal, openings, commitment } = given;
    return { found: checked ?? (await verifyFiles(files, { seal, openings, commitment, link, progress })), seat };
  } catch (error) {
    if (!(error instanceof Finding)) throw error;
    return { found: [{ name: "", report: reportOf(error) }] };
  }
}
