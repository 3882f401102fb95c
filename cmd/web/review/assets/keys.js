// The keyboard. One table gives both what the keys do and the help that lists them.

import { showWhole, stepCommit, toggleLayout, toggleTheme } from "./bar.js";
import * as cursor from "./cursor.js";
import { list, reveal, setOpen } from "./diff.js";
import { attempt, button, h, showDialog } from "./dom.js";
import { showFind } from "./find.js";
import { stepQueue } from "./queue.js";
import { go, show } from "./route.js";
import { state, view } from "./state.js";
import { resolve } from "./threads.js";
import { showVerdict } from "./verdict.js";

/** @param {(entry: Entry) => void} action */
const onFile = action => () => {
  const entry = cursor.currentRow()?.entry;
  if (entry) action(entry);
};

function resolveHere() {
  const row = cursor.currentRow();
  return row?.kind === "thread" && !row.thread.finding && resolve(row.thread);
}

/** @param {1 | -1} direction */
const stepLine = direction => (state.view ? cursor.stepLine(direction) : stepQueue(direction));

/** @param {Entry} entry */
function fold(entry) {
  cursor.moveTo(entry.rows[0]);
  setOpen(entry, !entry.isOpen);
}

/**
 * Each line is some words, and the keys that they describe.
 * @type {Record<string, [string, Record<string, () => unknown>][]>}
 */
const table = {
  Move: [
    ["Next or previous line", { j: () => stepLine(1), k: () => stepLine(-1) }],
    ["Next or previous edit", { n: () => cursor.stepHunk(1), p: () => cursor.stepHunk(-1) }],
    ["Next or previous file", { "]": () => cursor.stepFile(1), "[": () => cursor.stepFile(-1) }],
    ["Next or previous open comment", { N: () => cursor.stepThread(1), P: () => cursor.stepThread(-1) }],
    ["Next or previous commit", { ".": () => stepCommit(1), ",": () => stepCommit(-1) }],
    ["Old or new side", { h: () => cursor.chooseSide("old"), l: () => cursor.chooseSide("new") }],
    ["Find a file or a changed line", { "/": showFind }],
    ["The brief", { g: () => (list.scroller.scrollTop = 0) }],
    ["The queue", { q: () => go({ queue: "" }) }],
  ],
  Review: [
    ["Mark the file, and go to the next", { v: cursor.markHere }],
    ["Select more lines", { J: () => cursor.extend(1), K: () => cursor.extend(-1) }],
    ["Select nothing", { Escape: cursor.unselect }],
    ["Comment or reply", { c: cursor.commentHere }],
    ["Resolve the comment", { d: resolveHere }],
    ["Approve", { a: () => showVerdict("approve") }],
    ["Request changes", { r: () => showVerdict("reject") }],
    ["Load the newest version", { u: () => show() }],
  ],
  Show: [
    ["Everything, or what is left to read", { w: () => showWhole(Boolean(view().commit) || !state.showsAll) }],
    ["Open what is under the cursor", { Enter: cursor.activate }],
    ["Fold or unfold the file", { x: onFile(fold) }],
    ["All of the file's lines", { e: onFile(entry => reveal(entry, 1, Infinity)) }],
    ["Unified or split", { s: toggleLayout }],
    ["Light or dark", { t: toggleTheme }],
    ["These keys", { "?": showKeys }],
  ],
};

const actions = new Map(Object.values(table).flat().flatMap(([, keys]) => Object.entries(keys)));
/** The keys that need no change on the screen. */
const everywhere = new Set(["j", "k", "t", "u", "?"]);

export function showKeys() {
  const dialog = showDialog("keys",
    h("h2", {}, "Keys"),
    h("div.columns", {}, Object.entries(table).map(([title, lines]) => h("section", {},
      h("h3", {}, title),
      lines.map(([words, keys]) => h("div.item", {}, h("span", {}, words), Object.keys(keys).map(key => h("kbd", {}, key))))))),
    h("div.actions", {}, button("Close", () => dialog.close(), "small")));
}

/** @param {KeyboardEvent} event */
export function press(event) {
  const { target } = event;
  if (!(target instanceof Element) || target.closest("dialog[open], textarea, select, input:not([type=checkbox])")) return;
  const hasModifier = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const key = hasModifier && !event.altKey && event.key === "f" ? "/" : event.key;
  const action = actions.get(key);
  const isControls = key === "Enter" && target.closest("button, summary");
  if (!action || isControls || (hasModifier && key === event.key) || (!state.view && !everywhere.has(key))) return;
  event.preventDefault();
  if (state.view) list.scroller.focus({ preventScroll: true });
  void attempt(action);
}
