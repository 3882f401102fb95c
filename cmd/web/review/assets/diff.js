// The list of files: which rows it has, and what a person can do to a file.

import { ask } from "./api.js";
import { drawBar } from "./bar.js";
import { decorate, moveTo, resetCursor } from "./cursor.js";
import { byId, fill, h } from "./dom.js";
import { drafts } from "./drafts.js";
import { headOf, toneOf } from "./head.js";
import { drawGap, drawLine, drawMove, drawPictures } from "./lines.js";
import { List } from "./list.js";
import { isAbout, remarkRows, rowsOf } from "./rows.js";
import { entryOf, isRead, isSplit, lands, place, state, view } from "./state.js";
import { load } from "./texts.js";
import { drawEditor, drawThread } from "./threads.js";
import { markCurrent, redrawInTree } from "./tree.js";

/** @type {Record<Group, {title: string, text?: string}>} */
export const groups = {
  first: { title: "Look here first" },
  rest: { title: "Files" },
  dropped: { title: "Not in the result", text: "The change leaves these files alone. An earlier version, or a merge's side, did not." },
  history: { title: "Only in history", text: "One commit adds this and a later one removes it. It lands in the repository all the same." },
};

export const list = new List(byId("scroller"), byId("rows"), { draw, stampOf, decorate, painted });

let stamps = 0;

/** @param {ChangedFile} file @returns {Group} */
function groupOf(file) {
  if (file.history) return "history";
  if (file.dropped) return "dropped";
  return file.reasons?.some(reason => toneOf(reason) !== "mild") ? "first" : "rest";
}

/** Sorts as a tree does, with a folder's files before its folders. @param {string} path */
const treeOrder = path => path.replace(/[^/]*$/, "\0$&").replaceAll("/", "\u0001");

/**
 * Makes the entries of a view: the risky ones in the brief's order, and then the others by path.
 * @param {ChangedFile[]} files
 */
export function setFiles(files) {
  /** @type {Entry[]} */
  const entries = files.map(file => ({
    key: `f${++stamps}`, file, group: groupOf(file), diff: file, isOpen: false, revealed: [], unclipped: new Set(), rows: [], stamp: 0,
  }));
  const rest = entries.filter(entry => entry.group === "rest");
  rest.sort((a, b) => (treeOrder(a.file.path) < treeOrder(b.file.path) ? -1 : 1));
  state.entries = Object.keys(groups).flatMap(group => (group === "rest" ? rest : entries.filter(entry => entry.group === group)));
  resetCursor();
  setShowsAll(state.showsAll);
}

/** Shows the whole change, or only what the person has yet to read. @param {boolean} showsAll */
export function setShowsAll(showsAll) {
  state.showsAll = showsAll;
  for (const entry of state.entries) {
    const { file } = entry;
    entry.isOpen = showsAll || (!isRead(file) && !file.folded);
    setDiff(entry, showsAll ? file : (file.rest ?? file));
  }
  relayout();
}

/** @param {Entry} entry @param {Diff} diff */
function setDiff(entry, diff) {
  if (entry.diff !== diff) Object.assign(entry, { diff, texts: undefined, isColoured: false, failure: undefined });
}

/** @param {Entry} entry @param {Diff} diff */
export function showDiff(entry, diff) {
  setDiff(entry, diff);
  setOpen(entry, true);
}

/** @param {Entry} entry @param {boolean} isOpen */
export function setOpen(entry, isOpen) {
  entry.isOpen = isOpen;
  entry.failure = undefined;
  relayout([entry]);
}

/** @param {Entry} entry @param {number} first @param {number} last */
export function reveal(entry, first, last) {
  entry.revealed.push([first, last]);
  setOpen(entry, true);
}

/** The marks are sent in turn, so that the last one made is the one that stays. */
let lastMark = Promise.resolve({});

/** @param {Entry} entry @param {boolean} reviewed */
export async function setMark(entry, reviewed) {
  const { file } = entry;
  const { proof, rest, relayed, stale } = file;
  /** @param {Partial<ChangedFile>} facts */
  const show = facts => {
    Object.assign(file, facts);
    setDiff(entry, file.rest ?? file);
    setOpen(entry, !isRead(file));
    redrawInTree(entry);
    drawBar();
  };
  show({ proof: reviewed ? "mark" : undefined, rest: undefined, relayed: false, stale: false });
  const request = { ...place(), path: file.path, from: file.from, old: file.old, new: file.new, reviewed };
  const send = () => ask("mark", request);
  lastMark = lastMark.then(send, send);
  await lastMark.catch(error => {
    show({ proof, rest, relayed, stale });
    throw error;
  });
}

/** Lays some files out again, or all. @param {Entry[]} entries */
export function relayout(entries = state.entries) {
  const split = isSplit();
  for (const entry of entries) {
    entry.stamp = ++stamps;
    entry.rows = list.withKnownHeights(rowsOf(entry, split));
  }
  const parts = [list.withKnownHeights(strays())];
  let group = "";
  for (const entry of state.entries) {
    const { title, text } = groups[entry.group];
    if (entry.group !== group && text) {
      parts.push(list.withKnownHeights([{ kind: "heading", key: title, title, text, height: 70, top: 0 }]));
    }
    group = entry.group;
    parts.push(entry.rows);
  }
  /** @type {Row[]} */
  const rows = [];
  for (const part of parts) for (const row of part) rows.push(row);
  list.setRows(rows);
}

/** @param {Spot} spot */
const isStray = spot => !state.entries.some(entry => isAbout(spot, entry));

/** Returns the rows of the drafts and open threads that are on none of the view's files. */
function strays() {
  const threads = state.threads.filter(thread => drafts.has(thread.id) || (!thread.resolved && !view().commit)).filter(isStray);
  const unsent = [...drafts.values()].filter(draft => draft.spot && isStray(draft.spot));
  const remarks = [...threads.map(thread => ({ thread })), ...unsent.map(draft => ({ draft }))];
  return remarks.flatMap(remark => remarkRows(remark, undefined, true));
}

/** @param {Entry} entry */
export function goToFile(entry) {
  moveTo(entry.rows[0]);
  list.show(entry.rows[0], 0);
}

/**
 * Shows a line, whatever hides it. With line 0 it shows the file.
 * @param {string} path @param {Side} side @param {number} line
 */
export function goToLine(path, side, line) {
  const entry = entryOf(path);
  if (!entry) return;
  if (side === "old") setDiff(entry, entry.file);
  if (side === "new" && line > 0) entry.revealed.push([line - 3, line + 3]);
  setOpen(entry, true);
  const row = entry.rows.find(each => each.kind === "line" && line > 0 && each[side] === line);
  if (row) goToRow(row, side);
  else goToFile(entry);
}

/** @param {Row} row @param {Side} [side] */
export function goToRow(row, side) {
  moveTo(row, side);
  list.show(row, Math.round(list.scroller.clientHeight / 3));
}

/** @param {Row} row @returns {HTMLElement} */
function draw(row) {
  switch (row.kind) {
    case "line": return drawLine(row);
    case "gap": return drawGap(row);
    case "move": return drawMove(row.entry, row.move);
    case "picture": return drawPictures(row.entry);
    case "note": return h("div.row.note", {}, row.text);
    case "head": return h(`div.row.head.${row.entry.rows.length > 2 ? "open" : "closed"}`, {}, headOf(row.entry));
    case "foot": return h(`div.row.foot.${row.entry.rows.length > 2 ? "open" : "closed"}`);
    case "heading": return h("div.row.heading", {}, h("h2", {}, row.title), h("p.soft", {}, row.text));
    case "thread": return h(`div.row.remark.${row.entry ? "inside" : "stray"}`, {}, drawThread(row.thread, row.isAdrift));
    case "editor": return h(`div.row.remark.${row.entry ? "inside" : "stray"}`, {}, drawEditor(row.draft, row.isAdrift));
  }
}

/**
 * A thread and an editor outlast their file's other rows, so that they keep the keyboard and the selection.
 * @param {Row} row
 */
function stampOf(row) {
  if (row.kind === "editor") return `${row.entry?.key} ${row.isAdrift}`;
  if (row.kind === "thread") return `${row.entry?.key} ${row.isAdrift} ${drafts.has(row.thread.id)} ${JSON.stringify(row.thread)}`;
  return row.entry?.stamp;
}

let pinnedStamp = 0;

/** Loads what has come into sight, and pins the name of the file at the top. @param {Row[]} rows */
function painted(rows) {
  const entries = new Set(rows.flatMap(row => (row.entry?.isOpen ? [row.entry] : [])));
  load([...entries], entry => relayout(state.entries.includes(entry) ? [entry] : []));

  const top = list.rows[list.indexAt(list.top + 1)]?.entry;
  const pinned = byId("pinned");
  const end = top?.rows.at(-1)?.top ?? 0;
  pinned.hidden = !top || list.top <= top.rows[0].top || end - list.top < top.rows[0].height;
  pinned.style.width = `${list.holder.clientWidth}px`;
  if (top && !pinned.hidden && pinnedStamp !== top.stamp) {
    pinnedStamp = top.stamp;
    fill(pinned, headOf(top));
  }
  markCurrent(list.top < -1 ? undefined : top);
}

/** Returns how many of the files that land are read, and how many there are. */
export function progress() {
  const files = state.entries.filter(lands).map(entry => entry.file);
  return { read: files.filter(isRead).length, all: files.length };
}
