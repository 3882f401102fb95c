// Laying a file out as rows. It needs only the numbers of the lines, so that a file's text can wait until it is in sight.

import { drafts } from "./drafts.js";
import { notesOn } from "./notes.js";
import { blobOf, lands, state } from "./state.js";

const context = 3;

/** @param {Entry} entry @param {boolean} isSplit @returns {Row[]} */
export function rowsOf(entry, isSplit) {
  /** @param {string} name @param {number} height */
  const base = (name, height) => ({ key: `${entry.key}/${name}`, entry, height, top: 0 });
  /** @type {Row[]} */
  const rows = [{ kind: "head", key: entry.key, entry, height: 40, top: 0 }];
  const remarks = remarksOn(entry);
  const showsLines = entry.isOpen && !entry.diff.binary && !entry.texts?.old.too_large && !entry.texts?.new.too_large;
  const placed = showsLines ? remarks.filter(remark => remark.line > 0) : [];
  if (entry.isOpen) {
    rows.push(...notesOn(entry).map(text => /** @type {Row} */ ({ kind: "note", text, ...base(text, 32) })));
    if (entry.texts?.old.picture || entry.texts?.new.picture) rows.push({ kind: "picture", ...base("picture", 240) });
  }
  const lines = showsLines ? new Layout(entry, isSplit, placed).rows : [];
  const shown = new Set(lines.map(row => row.key));
  for (const remark of remarks) {
    if (!shown.has(`t/${remark.id}`) && !shown.has(`d/${remark.id}`) && (entry.isOpen || !remark.thread?.resolved)) {
      rows.push(...remarkRows(remark, entry, true));
    }
  }
  return rows.concat(lines, { kind: "foot", ...base("foot", 14) });
}

/**
 * A Remark is a thread, or the draft of one. Its line is the last of its spot, or 0 if the version on the screen is another.
 * @typedef {{id: string, side: Side, line: number, thread?: Thread, draft?: Draft}} Remark
 */

/** @param {Entry} entry */
function remarksOn(entry) {
  /** @type {Remark[]} */
  const remarks = [];
  /** @param {Spot} spot @param {string} id @param {{thread: Thread} | {draft: Draft}} what */
  const add = (spot, id, what) => {
    const side = spot.removed ? "old" : "new";
    const isHere = spot.blob ? spot.blob === blobOf(entry.diff[side]) : side === "new";
    if (isAbout(spot, entry)) remarks.push({ id, side, line: isHere ? spot.end_line : 0, ...what });
  };
  for (const thread of state.threads) add(thread, thread.id, { thread });
  for (const draft of drafts.values()) if (draft.spot) add(draft.spot, draft.key, { draft });
  return remarks;
}

/** @param {Spot} spot @param {Entry} entry */
export function isAbout(spot, entry) {
  return lands(entry) && (spot.path === entry.file.path || (spot.path === entry.file.from && Boolean(spot.removed)));
}

/**
 * A remark is adrift where it does not stand under its lines.
 * @param {{thread?: Thread, draft?: Draft}} remark @param {Entry | undefined} entry @param {boolean} isAdrift @returns {Row[]}
 */
export function remarkRows({ thread, draft = thread && drafts.get(thread.id) }, entry, isAdrift) {
  /** @type {Row[]} */
  const rows = [];
  if (thread) rows.push({ kind: "thread", key: `t/${thread.id}`, thread, entry, isAdrift, height: 120, top: 0 });
  if (draft) rows.push({ kind: "editor", key: `d/${draft.key}`, draft, entry, isAdrift, height: 150, top: 0 });
  return rows;
}

/** A Layout is a file's lines, with the gaps between them and the remarks under them. */
class Layout {
  /** @type {Row[]} */
  rows = [];

  /** @param {Entry} entry @param {boolean} isSplit @param {Remark[]} remarks */
  constructor(entry, isSplit, remarks) {
    const { hunks, moves = [] } = entry.diff;
    this.entry = entry;
    this.remarks = remarks;
    this.isSplit = isSplit && Boolean(entry.diff.old && entry.diff.new);
    this.moves = { old: new Map(), new: new Map() };
    for (const move of moves) this.moves[move.removed ? "old" : "new"].set(move.line, move);

    let [next, shift] = [1, 0];
    for (const hunk of hunks) {
      this.addUnchanged(next, hunk.new - 1, shift, hunk !== hunks[0], true);
      this.addHunk(hunk);
      next = hunk.new + hunk.added;
      shift = hunk.old + hunk.removed - next;
    }
    this.addUnchanged(next, entry.texts?.new.lines.length ?? 0, shift, hunks.length > 0, false);
  }

  /** @param {Hunk} hunk */
  addHunk(hunk) {
    if (this.isSplit) {
      for (let i = 0; i < Math.max(hunk.removed, hunk.added); i++) {
        this.addLine(i < hunk.removed ? hunk.old + i : 0, i < hunk.added ? hunk.new + i : 0, true, i === 0);
      }
      return;
    }
    for (let i = 0; i < hunk.removed; i++) this.addLine(hunk.old + i, 0, true, i === 0);
    for (let i = 0; i < hunk.added; i++) this.addLine(0, hunk.new + i, true, i === 0 && hunk.removed === 0);
  }

  /**
   * Adds those of some unchanged lines that are next to a hunk, commented on or asked for. Their old numbers are greater by shift.
   * @param {number} first @param {number} last @param {number} shift @param {boolean} followsHunk @param {boolean} precedesHunk
   */
  addUnchanged(first, last, shift, followsHunk, precedesHunk) {
    const wanted = [...this.entry.revealed];
    if (followsHunk) wanted.push([first, first + context - 1]);
    if (precedesHunk) wanted.push([last - context + 1, last]);
    for (const { side, line } of this.remarks) {
      const at = side === "old" ? line - shift : line;
      if (at >= first && at <= last) wanted.push([at - context, at + 1]);
    }
    wanted.push([last + 1, last + 1]);
    let line = first;
    for (const [from, to] of wanted.toSorted((a, b) => a[0] - b[0])) {
      const hiddenUntil = Math.min(from - 1, last);
      if (hiddenUntil - line >= context) {
        const { entry } = this;
        this.rows.push({ kind: "gap", key: `${entry.key}/gap${line}`, entry, first: line, last: hiddenUntil, height: 28, top: 0 });
        line = hiddenUntil + 1;
      }
      for (; line <= Math.min(to, last); line++) this.addLine(line + shift, line, false, false);
    }
  }

  /** @param {number} old @param {number} now @param {boolean} isChanged @param {boolean} startsHunk */
  addLine(old, now, isChanged, startsHunk) {
    const { entry, isSplit } = this;
    if (isChanged) {
      this.addMove(this.moves.old.get(old));
      this.addMove(this.moves.new.get(now));
    }
    const key = now ? `${entry.key}/+${now}` : `${entry.key}/-${old}`;
    this.rows.push({ kind: "line", key, entry, old, new: now, isChanged, isSplit, startsHunk, height: 20, top: 0 });
    for (const remark of this.remarks) {
      if (remark.line === (remark.side === "old" ? old : now)) this.rows.push(...remarkRows(remark, entry, false));
    }
  }

  /** @param {Move | undefined} move */
  addMove(move) {
    if (!move) return;
    const { entry } = this;
    this.rows.push({ kind: "move", key: `${entry.key}/move${move.removed ? "-" : "+"}${move.line}`, entry, move, height: 22, top: 0 });
  }
}
