// What there is to say of a file that its lines do not show. An approval covers all of it.

import { capital, short } from "./dom.js";
import { blobOf, view } from "./state.js";

const kinds = new Map([
  ["100644", "an ordinary file"], ["100755", "an executable"], ["120000", "a symbolic link"], ["160000", "a submodule"],
]);

/** @param {string} version */
const modeOf = version => version.slice(0, 6);

/** @param {number} bytes */
export const sizeInWords = bytes => (bytes < 10_000 ? `${bytes} bytes` : `${Math.round(bytes / 1000).toLocaleString("en")} kB`);

/** @param {Entry} entry */
export function notesOn(entry) {
  const { file, diff, texts, failure } = entry;
  const notes = [
    failure && `Its text could not be loaded: ${failure}`,
    file.stale && "You marked an earlier version, which cannot be compared with this one.",
    file.history?.restores && "This commit undoes what earlier commits did to the file.",
    modeNote(diff),
    diff.binary && binaryNote(entry),
    diff.hunks.length === 0 && !diff.binary && !file.history && (diff.old && diff.new ? "Its content is the same." : "It is empty."),
    texts && textNotes(diff, texts),
  ];
  return /** @type {string[]} */ (notes.flat().filter(Boolean));
}

/** @param {Diff} diff */
function modeNote(diff) {
  const [before, after] = [modeOf(diff.old), modeOf(diff.new)];
  if (before && after && before !== after) return `${capital(kinds.get(before) ?? before)} becomes ${kinds.get(after) ?? after}.`;
  const mode = after || before;
  const isPlain = mode === "" || mode === "100644" || (mode === "100755" && before !== "");
  return !isPlain && `This is ${kinds.get(mode) ?? mode}.`;
}

/** @param {Entry} entry */
function binaryNote({ diff, texts }) {
  /** @param {Side} side */
  const describe = side => {
    const size = texts && !texts[side].too_large ? `${sizeInWords(texts[side].size)}, ` : "";
    return `${size}blob ${short(blobOf(diff[side]))}`;
  };
  return `A binary file: ${[diff.old && describe("old"), diff.new && describe("new")].filter(Boolean).join(" → ")}.`;
}

/** @param {Diff} diff @param {Record<Side, Lines>} texts */
function textNotes(diff, texts) {
  if (diff.binary) return [];
  if (texts.old.too_large || texts.new.too_large) {
    return [`It is over 16 MB, or missing from this clone. To read it, run: rein review diff --full ${view().command}`];
  }
  const hasBoth = texts.old.lines.length > 0 && texts.new.lines.length > 0;
  return [
    hasBoth && texts.old.isCRLF !== texts.new.isCRLF && `Its lines ${texts.new.isCRLF ? "now" : "no longer"} all end in CRLF.`,
    !hasBoth && texts.new.isCRLF && "Its lines end in CRLF.",
    texts.new.utf16 && "It is saved as UTF-16.",
    texts.old.utf16 && !texts.new.utf16 && "It was saved as UTF-16.",
  ];
}
