// Drawing the row that names a file.

import { comment } from "./cursor.js";
import { setMark, setOpen, showDiff } from "./diff.js";
import { attempt, button, h, lineCounts, oneLine, pill, short } from "./dom.js";
import { go } from "./route.js";
import { isRead, lands, state } from "./state.js";

const mildReasons = new Set(["untested", "open-comment"]);
const graveReasons = new Set(["weakened-test", "deleted-test", "finding", "sensitive", "hidden-text", "only-in-history"]);
const folds = { generated: "generated", "lock-file": "lock file", moved: "only moved" };

/** @param {Reason} reason */
export function toneOf({ kind }) {
  if (mildReasons.has(kind)) return "mild";
  return graveReasons.has(kind) ? "bad" : "warn";
}

/** @param {Diff} diff */
export function countsOf({ hunks }) {
  return lineCounts(hunks.reduce((sum, hunk) => sum + hunk.added, 0), hunks.reduce((sum, hunk) => sum + hunk.removed, 0));
}

/** @param {Entry} entry @returns {Child} */
export function headOf(entry) {
  const { file } = entry;
  const name = file.path.slice(file.path.lastIndexOf("/") + 1);
  const title = button([
    h("span.chevron"),
    h("span.path", {},
      file.from && h("span.soft", {}, `${oneLine(file.from)} → `),
      h("span.soft", {}, oneLine(file.path.slice(0, -name.length))), h("b", {}, oneLine(name))),
  ], () => setOpen(entry, !entry.isOpen), "plain.title", "Fold or unfold (x)");
  title.ariaExpanded = String(entry.isOpen);
  return [
    title,
    countsOf(entry.diff),
    h("span.labels", {}, labelsOf(entry)),
    lands(entry) && h("span.tools", {},
      button("Comment", () => comment(entry), "plain.soft", "Comment on the whole file"),
      h("label.mark", { title: "Mark as reviewed (v)" },
        h("input", { type: "checkbox", checked: isRead(file), onchange: () => attempt(() => setMark(entry, !isRead(file))) }),
        "Reviewed")),
  ];
}

/** @param {Entry} entry @returns {Child} */
function labelsOf(entry) {
  const { file } = entry;
  const { history, rest } = file;
  const since = file.proof === "mark" ? "you marked it" : "your review";
  const showsRest = entry.diff === rest;
  return [
    history && button(`in ${short(history.commit)} ${history.subject}`, () => go({ change: state.name, commit: history.commit }), "pill"),
    lands(entry) && !file.old && pill("good", "new"),
    lands(entry) && !file.new && pill("bad", "deleted"),
    file.folded && pill("mild", folds[file.folded]),
    rest && button(showsRest ? `only what changed since ${since}` : `changed since ${since}`,
      () => showDiff(entry, showsRest ? file : rest), "pill.accent", showsRest ? "Show all of its change" : "Show only what is new"),
    isRead(file) && file.proof === "verdict" && pill("good", "unchanged since your review"),
    file.relayed && pill("mild", "marked on an agent's page", "An agent that opens a page could also set its marks."),
    (file.reasons ?? []).filter(reason => reason.kind !== "open-comment").map(reason => pill(toneOf(reason), reason.text, reason.text)),
  ];
}
