// The cursor, and the lines that are selected for a comment.

import { goToFile, goToRow, list, relayout, reveal, setMark, setOpen } from "./diff.js";
import { toast } from "./dom.js";
import { step } from "./lines.js";
import { blobOf, isRead, lands, state } from "./state.js";
import { edit, reply } from "./threads.js";

/** @type {{key: string, side: Side, entry?: Entry}} */
let cursor = { key: "", side: "new" };
/**
 * The selection runs from the line where it began to the one that it has reached.
 * @type {{entry: Entry, side: Side, from: number, to: number} | undefined}
 */
let selection;

export function resetCursor() {
  cursor = { key: "", side: "new" };
  selection = undefined;
}

/** @param {Row} row @param {Side} side */
export function moveTo(row, side = cursor.side) {
  cursor = { key: row.key, side, entry: row.entry };
  selection = undefined;
}

/**
 * Returns the side that the cursor is on in a row, which may have only one.
 * @param {LineRow} row @returns {Side}
 */
function sideIn(row) {
  if (row.isSplit && row[cursor.side]) return cursor.side;
  return row.new ? "new" : "old";
}

/** @param {HTMLElement} element @param {Row} row */
export function decorate(element, row) {
  element.classList.toggle("cursor", row.key === cursor.key);
  if (row.kind !== "line") return;
  for (const half of element.children) {
    const ownSide = half.classList.contains("old") ? "old" : "new";
    const side = row.isSplit ? ownSide : selection?.side;
    const isSelected = selection?.entry === row.entry && side === selection.side && holds(selection, row[side]);
    half.classList.toggle("selected", isSelected && !half.classList.contains("none"));
    half.classList.toggle("here", row.key === cursor.key && half.classList.contains(sideIn(row)));
  }
}

/** @param {{from: number, to: number}} lines @param {number} line */
const holds = ({ from, to }, line) => line >= Math.min(from, to) && line <= Math.max(from, to);

/** Returns the cursor's index if it is on the screen. If the person has scrolled away, it is where they are now. */
function position() {
  const index = list.rows.findIndex(row => row.key === cursor.key);
  const row = list.rows[index];
  if (row && row.top + row.height > list.top && row.top < list.top + list.scroller.clientHeight) return index;
  return list.top < 0 ? -1 : list.indexAt(list.top + 1);
}

/** @returns {Row | undefined} */
export const currentRow = () => list.rows[Math.max(0, position())];

/**
 * Returns the nearest row in one direction that passes a test.
 * @param {1 | -1} direction @param {(row: Row) => boolean} test
 */
function seek(direction, test) {
  for (let i = position() + direction; i >= 0 && i < list.rows.length; i += direction) {
    if (test(list.rows[i])) return list.rows[i];
  }
  return undefined;
}

/** @param {1 | -1} direction */
export function stepLine(direction) {
  const row = seek(direction, ({ kind }) => ["head", "line", "gap", "move", "thread", "editor"].includes(kind));
  if (row) {
    moveTo(row);
    list.keepInSight(row);
  } else if (direction < 0) list.scroller.scrollTop = 0;
}

/** @param {1 | -1} direction */
export function stepHunk(direction) {
  const row = seek(direction, each => each.kind === "line" && each.startsHunk);
  if (row) goToRow(row);
}

/** @param {1 | -1} direction */
export function stepFile(direction) {
  const row = seek(direction, ({ kind }) => kind === "head");
  if (row?.entry) goToFile(row.entry);
}

/** @param {1 | -1} direction */
export function stepThread(direction) {
  const row = seek(direction, each => each.kind === "editor" || (each.kind === "thread" && !each.thread.resolved));
  if (row) goToRow(row);
  else toast(`There is no open comment further ${direction > 0 ? "down" : "up"}.`);
}

/** @param {Side} side */
export function chooseSide(side) {
  cursor.side = side;
  selection = undefined;
  list.paint();
}

/** Makes the selection reach a row, if that has a line on its side. @param {Row | undefined} row */
function extendTo(row) {
  if (!selection || row?.kind !== "line" || row.entry !== selection.entry || !row[selection.side]) return;
  selection.to = row[selection.side];
  cursor.key = row.key;
}

/** Selects the cursor's line, unless there is a selection. @param {Row | undefined} row */
function select(row) {
  if (row?.kind !== "line" || selection?.entry === row.entry) return;
  const side = sideIn(row);
  selection = { entry: row.entry, side, from: row[side], to: row[side] };
}

/** @param {1 | -1} direction */
export function extend(direction) {
  select(currentRow());
  const row = seek(direction, each => each.kind === "line" && each[selection?.side ?? "new"] > 0);
  extendTo(row);
  if (row?.key === cursor.key) list.keepInSight(row);
}

export function unselect() {
  selection = undefined;
  list.paint();
}

/**
 * Starts a comment on some lines of a file or, with none, on all of it.
 * @param {Entry} entry @param {{side: Side, from: number, to: number}} [lines]
 */
export function comment(entry, lines) {
  if (!lands(entry)) {
    toast("These lines are not in the result. To comment on them, open their commit.");
    return;
  }
  const { side, from, to } = lines ?? { side: entry.diff.new ? "new" : "old", from: 0, to: 0 };
  const [line, end] = [Math.min(from, to), Math.max(from, to)];
  const path = side === "old" ? (entry.file.from ?? entry.file.path) : entry.file.path;
  const spot = { path, line, end_line: end, removed: side === "old", blob: blobOf(entry.diff[side]) };
  edit({ key: JSON.stringify(spot), text: "", spot, quote: entry.texts?.[side].lines[line - 1]?.trim().slice(0, 200) });
}

export function commentHere() {
  const row = currentRow();
  select(row);
  if (row?.kind === "thread") reply(row.thread);
  else if (row?.kind === "editor") edit(row.draft);
  else if (row?.entry) comment(row.entry, row.kind === "line" ? selection : undefined);
}

/** Does what the row under the cursor is for. */
export function activate() {
  const row = currentRow();
  if (row?.kind === "head") setOpen(row.entry, !row.entry.isOpen);
  else if (row?.kind === "gap") expand(row);
  else if (row?.kind === "move") list.elementOf(row.key)?.querySelector("button")?.click();
  else if (row?.kind === "line" && list.elementOf(row.key)?.querySelector("button")) {
    row.entry.unclipped.add(`old${row.old}`).add(`new${row.new}`);
    relayout([row.entry]);
  } else commentHere();
}

/**
 * Shows the lines before the next hunk or, at the end of a file, those after the last.
 * @param {GapRow} gap
 */
function expand({ entry, first, last }) {
  const isEnd = last === entry.texts?.new.lines.length;
  const [from, to] = isEnd ? [first, first + step - 1] : [Math.max(first, last - step + 1), last];
  reveal(entry, from, to);
  const keys = [`${entry.key}/gap${isEnd ? to + 1 : first}`, `${entry.key}/+${from}`];
  const row = list.find(keys[0]) ?? list.find(keys[1]);
  if (row) moveTo(row);
  list.paint();
}

/** Marks the cursor's file and goes to the next that is unread, or takes the mark back. */
export async function markHere() {
  const entry = currentRow()?.entry;
  if (!entry) return;
  const isDone = !lands(entry) || !isRead(entry.file);
  const saved = lands(entry) ? setMark(entry, isDone) : setOpen(entry, false);
  const at = state.entries.indexOf(entry);
  const next = [...state.entries.slice(at + 1), ...state.entries.slice(0, at)].find(each => each.isOpen && !isRead(each.file));
  goToFile(isDone && next ? next : entry);
  if (isDone && !next) toast("That was the last file to read. Press a to approve, or r to request changes.", "good");
  await saved;
}

/** A click on a line's number comments on it, and a drag or a shift-click on several. */
export function followMouse() {
  let isDragging = false;
  list.holder.addEventListener("mousedown", event => {
    const row = list.rowOf(event.target);
    if (!row || event.button !== 0 || !(event.target instanceof Element)) return;
    const side = event.target.closest(".half.old") ? "old" : "new";
    list.holder.dataset.side = side; // text is selected on one side alone
    isDragging = event.target.matches(".number");
    if (isDragging && event.shiftKey) {
      select(currentRow());
      extendTo(row);
    } else moveTo(row, side);
    if (isDragging) {
      event.preventDefault();
      select(row);
    }
    list.paint();
  });
  list.holder.addEventListener("mouseover", event => {
    if (!isDragging) return;
    extendTo(list.rowOf(event.target));
    list.paint();
  });
  addEventListener("mouseup", () => {
    if (isDragging && selection) comment(selection.entry, selection);
    isDragging = false;
  });
}
