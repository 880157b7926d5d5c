// Checks a proof, a record, a journal or a round on this device. It is served with its imports inlined, so that it can be saved.

import { sealCode } from "../core/dice.js";
import { verify } from "../core/verify.js";
import { button, downloadButton, fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { say } from "../ui/language.js";
import { checksCard, crashCard, verdictCard } from "../ui/report.js";
import { rosette } from "../ui/rosette.js";
import { roundFields } from "../ui/round-fields.js";

/** @typedef {import("../core/verify.js").Report} Report */

const PAGE = `<!doctype html>${document.documentElement.outerHTML}`;
const ROLLS_AT_A_TIME = 300;

/** @type {{name: string, content: File | string} | undefined} */
let chosen;
let seal = "";
const round = { openings: "", commitment: "" };
let latest = 0;

verify("{}"); // Starting WebCrypto takes longer than checking a proof, so it is done before a file is chosen.

frame((main) => {
  const result = html("section", { id: "result", "aria-live": "polite" });
  const more = html("div");
  const extras = roundFields(round, () => check());
  // A manifest's fields appear once one is chosen. Leaving them in place keeps the focus.
  const check = () => show(result, (isRound) => isRound === extras.isConnected || fill(more, isRound && extras));
  const choose = (/** @type {File | undefined} */ file) => {
    if (file) chosen = { name: file.name, content: file };
    pasted.value = "";
    check();
  };
  /** @type {HTMLInputElement} */
  const picker = html("input", {
    type: "file",
    onchange: () => choose(picker.files?.[0]),
    onclick: () => (picker.value = ""),
  });
  const onpaste = () => {
    picker.value = "";
    chosen = pasted.value.trim() ? { name: say("pasted_text"), content: pasted.value } : undefined;
    check();
  };
  const pasted = html("textarea", { rows: 3, spellcheck: "false", oninput: onpaste });
  /** @type {HTMLInputElement} */
  const sealField = html("input", {
    type: "text",
    value: seal,
    spellcheck: "false",
    oninput: () => ((seal = sealField.value), check()),
  });
  document.body.ondragover = (event) => event.preventDefault();
  document.body.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    choose(event.dataTransfer.files[0]);
  };
  const form = html(
    "div",
    { class: "card" },
    html("label", { class: "drop" }, say("choose_file"), picker),
    html("label", {}, say("or_paste"), pasted),
    html("label", {}, say("seal_you_saw"), sealField),
    more,
  );
  const save = html(
    "p",
    { class: "centred" },
    downloadButton(say("save_page"), "fairdice-verify.html", () => PAGE),
  );
  fill(
    main,
    html(
      "div",
      { class: "narrow" },
      html("h1", {}, say("verify_title")),
      html("p", {}, say("verify_pitch")),
      form,
      result,
      save,
    ),
  );
  check();
});

/** @param {HTMLElement} result @param {(isRound: boolean) => unknown} onKind */
async function show(result, onKind) {
  const run = ++latest;
  delete result.dataset.verdict;
  if (!chosen) {
    onKind(false);
    return fill(result);
  }
  const { name, content } = chosen;
  const bar = html("progress", { "aria-label": say("checking") });
  fill(result, html("p", {}, say("checking")), bar);
  const progress = (/** @type {number} */ done, /** @type {number} */ total) => {
    if (run !== latest) throw new Error("a newer check has begun");
    bar.value = done / total;
  };
  try {
    const report = await verify(content, { seal, ...round, progress });
    if (run !== latest) return;
    onKind(report.kind === "round");
    fill(
      result,
      verdictCard(report, name),
      report.verdict !== "unreadable" && checksCard(report),
      ...report.games.map((game) => rollList(game, report.finding?.facts.roll)),
    );
    result.dataset.verdict = report.verdict;
    if (!document.activeElement?.matches("[type=text], [name=openings]"))
      result.firstElementChild?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (run !== latest) return;
    fill(result, crashCard(error));
    result.dataset.verdict = "unreadable";
  }
}

/** @param {Report["games"][number]} game @param {unknown} falseRoll */
function rollList({ seal, rolls }, falseRoll) {
  const list = html("ol", { class: "rolls" });
  const showMore = () => {
    const batch = rolls.slice(list.children.length, list.children.length + ROLLS_AT_A_TIME);
    list.append(
      ...batch.map(({ index, dice, kind }) =>
        html(
          "li",
          { title: kind, class: index === falseRoll && "danger" },
          html("small", {}, `${index} `),
          index === falseRoll && "✕ ",
          dice.join("-"),
        ),
      ),
    );
    more.hidden = list.children.length === rolls.length;
  };
  const more = button(say("more_rolls"), showMore);
  showMore();
  const title = html(
    "div",
    { class: "hero" },
    rosette(seal),
    html("div", {}, html("h2", { class: "code" }, sealCode(seal)), html("code", {}, seal)),
  );
  return html("div", { class: "card" }, title, list, more);
}
