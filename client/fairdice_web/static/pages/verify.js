// Checks a proof, a record, a journal or a round on this device. It is served with its imports inlined, so that it can be saved.

import { sealCode } from "../core/dice.js";
import { verify } from "../core/verify.js";
import { checkItem, depthLists } from "../ui/depth.js";
import { button, downloadButton, fill, html } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { explain, say } from "../ui/language.js";
import { rosette } from "../ui/rosette.js";
import { roundFields } from "../ui/round-fields.js";

/** @typedef {import("../core/verify.js").Report} Report */

const PAGE = `<!doctype html>${document.documentElement.outerHTML}`;
const ROLLS_AT_A_TIME = 300;
const MAX_BYTES = 256 << 20;

/** The checks in the order in which they are made, each with the codes that fail it. */
const PROOF_CHECKS = {
  shape: /^(invalid_|counter_gap|missing_|roll_limit|duplicate)/,
  seen: /^observed/,
  seal: /^commitment/,
  links: /^link_/,
  rolls: /^dice_/,
};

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
    const file =
      typeof content === "string" ? content : new Uint8Array(await content.slice(0, MAX_BYTES + 1).arrayBuffer());
    const report = await verify(file, { seal, ...round, progress });
    if (run !== latest) return;
    onKind(report.kind === "round");
    fill(
      result,
      headline(report, name),
      report.verdict !== "unreadable" && checks(report),
      ...report.games.map((game) => rollList(game, report.finding?.facts.roll)),
    );
    result.dataset.verdict = report.verdict;
    if (!document.activeElement?.matches("[type=text], [name=openings]"))
      result.firstElementChild?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (run !== latest) return;
    fill(
      result,
      html(
        "div",
        { class: "verdict unreadable" },
        html("h2", {}, say("verdict_unreadable")),
        html("p", {}, String(error)),
      ),
    );
    result.dataset.verdict = "unreadable";
  }
}

/** @param {Report} report @param {string} name */
function headline({ verdict, finding, games }, name) {
  const title =
    finding?.code === "left_to_command" ? "checked_in_part" : finding ? `verdict_${verdict}` : "every_roll_checked";
  const box = html("div", { class: `verdict ${verdict}` }, html("h2", {}, say(title)));
  const count = games.reduce((sum, game) => sum + game.rolls.length, 0);
  const cannot =
    finding?.code.startsWith("no_") && `${say(`problem_${finding.code}`)}. ${say(`problem_${finding.code}_next`)}`;
  box.append(
    finding
      ? html("p", {}, cannot || explain(finding, name), " ", html("code", {}, finding.code))
      : html("p", {}, say("rolls_match", { count })),
  );
  return box;
}

/** @param {Report} report */
function checks({ kind, finding, table, passed, left }) {
  if (passed) return html("div", { class: "card" }, ...depthLists({ passed, left }, "h2"));
  if (kind === "journal" || kind === "scene" || kind === "round") return undefined;
  const code = finding?.code ?? "";
  const names = Object.keys(PROOF_CHECKS).filter(
    (name) => (name !== "seen" || seal.trim()) && (name !== "links" || kind === "blind"),
  );
  const failed = Object.entries(PROOF_CHECKS).find(([, codes]) => codes.test(code))?.[0];
  // A record's checks are interleaved, and the seal that was seen is compared before a proof's rolls are read.
  const stateOf = (/** @type {string} */ name) => {
    if (kind === "record") return table && (name !== "whole" || !finding) ? "passed" : "skipped";
    return !failed
      ? "passed"
      : name === failed
        ? "failed"
        : names.indexOf(name) < names.indexOf(failed) && failed !== "seen"
          ? "passed"
          : "skipped";
  };
  const listed =
    kind === "record"
      ? ["signatures", "secrets", "seal", "rolls", "order", ...(seal.trim() ? ["seen"] : []), "whole"]
      : names;
  const items = listed.map((name) => checkItem(stateOf(name), `check_${name}`));
  const unproved = [
    ...(table
      ? ["unproved_assertion", table.turns.refereed && "dice_not_moves"]
      : [!seal.trim() && "unproved_seal_time", "unproved_contribution", "unproved_tail"]),
    !(table?.blind ?? kind === "blind") && "unproved_peeking",
  ];
  const caveats = unproved.map((key) => key && html("li", {}, say(key, { key: table?.houseKey })));
  const card = html("div", { class: "card" }, html("h2", {}, say("checks")), html("ul", { class: "checks" }, ...items));
  if (!finding) card.append(html("h2", {}, say("not_proved")), html("ul", {}, ...caveats));
  return card;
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
