// Drawing a file's lines, and the rows between them.

import { goToLine, relayout, reveal } from "./diff.js";
import { button, count, h, oneLine } from "./dom.js";
import { sizeInWords } from "./notes.js";

/** A line is cut at this length until the person asks for the rest. */
const longLine = 2000;
/** How many hidden lines one click shows. */
export const step = 20;

/** @param {LineRow} row */
export function drawLine(row) {
  if (row.isSplit) return h("div.row.line.split", {}, half(row, "old"), half(row, "new"));
  const side = row.new ? "new" : "old";
  const cell = h(`div.half.${side}.${toneOf(row, side)}`, {}, number(row.old), number(row.new), code(row, side));
  return h("div.row.line", {}, cell);
}

/** @param {LineRow} row @param {Side} side */
function half(row, side) {
  if (!row[side]) return h("div.half.none");
  return h(`div.half.${side}.${toneOf(row, side)}`, {}, number(row[side]), code(row, side));
}

/** @param {number} line */
const number = line => h("span.number", {}, line > 0 && String(line));

/** @param {LineRow} row @param {Side} side */
function toneOf(row, side) {
  if (!row.isChanged) return "same";
  const tone = side === "old" ? "removed" : "added";
  const holds = (/** @type {Move} */ move) => row[side] >= move.line && row[side] < move.line + move.count;
  return row.entry.diff.moves?.some(move => Boolean(move.removed) === (side === "old") && holds(move)) ? `${tone}.moved` : tone;
}

/** @param {LineRow} row @param {Side} side */
function code(row, side) {
  const { entry } = row;
  if (!entry.texts) return h("span.code.loading");
  const version = entry.texts[side];
  const other = entry.texts[side === "old" ? "new" : "old"];
  const line = row[side];
  let text = version.lines[line - 1] ?? "";
  const lacksNewline = line === version.lines.length && !version.text.endsWith("\n");
  // A CR is shown wherever it is news: not in a file that has one on every line, and had before.
  if (version.isCRLF && (other.isCRLF || other.lines.length === 0) && !lacksNewline) text = text.slice(0, -1);

  const hiddenLength = entry.unclipped.has(side + line) ? 0 : text.length - longLine;
  const unclip = () => {
    entry.unclipped.add(side + line);
    relayout([entry]);
  };
  const isLink = entry.diff[side].startsWith("120000");
  return h("span.code", {},
    runs(hiddenLength > 0 ? text.slice(0, longLine) : text, version.colours?.[line - 1] ?? [], version.words.get(line) ?? []),
    hiddenLength > 0 && button(`Show ${count(hiddenLength, "more character")}`, unclip, "more"),
    lacksNewline && row.isChanged && !isLink && h("span.unseen.quiet", {}, "no newline at the end"));
}

/**
 * Cuts a line wherever its colour changes, or a changed word starts or ends.
 * @param {string} text @param {Colour[]} colours @param {[number, number][]} words
 */
function runs(text, colours, words) {
  /** @type {Child[]} */
  const parts = [];
  for (let [at, c, w] = [0, 0, 0]; at < text.length;) {
    while (colours[c]?.[0] <= at) c++;
    while (words[w]?.[1] <= at) w++;
    const isChanged = words[w]?.[0] <= at;
    const end = Math.min(text.length, colours[c]?.[0] ?? Infinity, words[w]?.[isChanged ? 1 : 0] ?? Infinity);
    const className = `${colours[c]?.[1] ?? ""}${isChanged ? " word" : ""}`;
    parts.push(className ? h("span", { className }, text.slice(at, end)) : text.slice(at, end));
    at = end;
  }
  return parts;
}

/** @param {GapRow} row */
export function drawGap({ entry, first, last }) {
  const size = last - first + 1;
  const isEnd = last === entry.texts?.new.lines.length;
  return h("div.row.gap", {},
    h("span.arrows", {},
      size > step && first > 1 && button("↓", () => reveal(entry, first, first + step - 1), "plain", `Show the next ${step} lines`),
      size > step && !isEnd && button("↑", () => reveal(entry, last - step + 1, last), "plain", `Show the ${step} lines before`)),
    button(count(size, "unchanged line"), () => reveal(entry, first, last), "plain", "Show them all"),
    !isEnd && h("code", {}, enclosing(entry, first, last)));
}

/**
 * Returns the hidden line that seems to open the block which follows, as git's hunk headings do.
 * @param {Entry} entry @param {number} first @param {number} last
 */
function enclosing(entry, first, last) {
  const lines = entry.texts?.new.lines.slice(Math.max(first - 1, last - 500), last) ?? [];
  const line = lines.findLast(text => /^[\p{L}_$}]/u.test(text)) ?? "";
  return line.startsWith("}") ? "" : line.slice(0, 120).trimEnd();
}

/** @param {Entry} entry @param {Move} move */
export function drawMove(entry, move) {
  const where = move.path === entry.file.path ? `line ${move.other_line}` : `${oneLine(move.path)}:${move.other_line}`;
  const label = `${count(move.count, "line")} moved ${move.removed ? "to" : "from"} ${where}${move.indented ? ", with other spacing" : ""}`;
  return h("div.row.move", {}, button(label, () => goToLine(move.path, move.removed ? "new" : "old", move.other_line)));
}

/** @param {Entry} entry */
export function drawPictures(entry) {
  /** @param {Side} side @param {string} title */
  const figure = (side, title) => {
    const version = entry.texts?.[side];
    if (!version?.picture) return false;
    const caption = h("figcaption", {}, `${title}, ${sizeInWords(version.size)}`);
    const image = h("img", { src: version.picture, alt: `${title}: it cannot be drawn` });
    image.addEventListener("load", () => caption.append(`, ${image.naturalWidth} × ${image.naturalHeight}`));
    return h(`figure.${side}`, {}, caption, image);
  };
  return h("div.row.pictures", {}, figure("old", "Before"), figure("new", "After"));
}
